// Operators whose results are settled at import.

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>
#include <vector>

#include "formats/onnx/converters/converters.h"
#include "formats/onnx/fold_sizes.h"
#include "formats/onnx/number_range.h"

namespace weldnn::onnx {
namespace {

template <typename T>
Outputs KnownOutput(const TensorType& type, const std::vector<T>& elements) {
  WELDNN_ASSIGN_OR_RETURN(Tensor tensor, Tensor::Zeros(type));
  for (int64_t i = 0; i < std::ssize(elements); ++i) tensor.Set(i, elements[i]);
  return Output(Binding::Of(tensor));
}

template <typename T>
Outputs KnownList(DataType type, const std::vector<T>& elements) {
  return KnownOutput({type, {std::ssize(elements)}}, elements);
}

Outputs Constant(NodeView& node) {
  if (auto value = node.Find<double>("value_float")) {
    return KnownOutput<double>({DataType::kFloat32, {}}, {*value});
  }
  if (auto value = node.Find<int64_t>("value_int")) {
    return KnownOutput<int64_t>({DataType::kInt64, {}}, {*value});
  }
  if (auto values = node.Find<std::vector<double>>("value_floats")) {
    return KnownList(DataType::kFloat32, *values);
  }
  if (auto values = node.Find<Ints>("value_ints")) {
    return KnownList(DataType::kInt64, *values);
  }
  if (auto value = node.Find<TensorDef>("value")) {
    return Output(Binding::Of(*value));
  }
  return Unsupported("a constant that is not a dense tensor of numbers");
}

Outputs ConstantOfShape(NodeView& node) {
  WELDNN_ASSIGN_OR_RETURN(Dims shape, node.KnownSizes(0));
  shape = node.sizes().Extents(shape);
  const std::optional<TensorDef> value = node.Find<TensorDef>("value");
  if (value && value->type.element_count() != 1) {
    return Invalid("value is ", ToString(value->type),
                   ", but must have one element");
  }
  const DataType type = value ? value->type.data_type : DataType::kFloat32;
  const bool is_bool = value && value->is_bool;
  if (std::ranges::count(shape, Dim(0)) > 0) {
    WELDNN_ASSIGN_OR_RETURN(Binding empty, Binding::Empty({type, shape}));
    empty.is_bool = is_bool;
    return Output(empty);
  }
  GraphBuilder& b = node.builder();
  const Number element = value ? value->Get(0) : Number(0);
  Binding result =
      Declare(node, b.Expand(b.Constant(type, element), shape, {node.label()}),
              type, is_bool);
  if (!shape.is_fixed() && type == DataType::kInt64)
    result.bounds = {element.As<int64_t>(), element.As<int64_t>(), true};
  return Output(result);
}

Outputs ShapeOf(NodeView& node) {
  const Dims& shape = node.Type(0).shape;
  const int64_t rank = std::ssize(shape);
  const auto position = [&](int64_t axis) {
    return shape.begin() +
           std::clamp<int64_t>(axis < 0 ? axis + rank : axis, 0, rank);
  };
  const auto start = position(node.Int("start", 0));
  const auto end = position(node.Int("end", rank));
  std::vector<SizeElement> extents;
  for (auto extent = start; extent < end; ++extent)
    extents.push_back({*extent});
  return Output(
      Binding::OfSizes({DataType::kInt64, {std::ssize(extents)}}, extents));
}

Outputs Size(NodeView& node) {
  const Dim count = node.Type(0).element_count();
  if (HasNoValue(count)) return Unsupported("the size of ", node.Type(0));
  return Output(Binding::OfSizes({DataType::kInt64, {}}, {{count}}));
}

// `element` gives the value at each row-major position.
template <typename Element>
Outputs Tabulate(NodeView& node, const TensorType& type, Element element) {
  WELDNN_RETURN_IF_ERROR(CheckLimitsAllowingEmpty(type));
  if (type.element_count() > kMaxTableSize) {
    return Unsupported("a result of more than ", kMaxTableSize, " elements");
  }
  WELDNN_RETURN_IF_ERROR(node.Spend(8 * type.element_count()));
  WELDNN_ASSIGN_OR_RETURN(Tensor tensor, Tensor::Zeros(type));
  for (int64_t i = 0; i < type.element_count(); ++i) tensor.Set(i, element(i));
  return Output(Binding::Of(tensor));
}

Outputs OpenRange(NodeView& node, const Dim& start, const Dim& limit,
                  int64_t step) {
  const DataType type = node.Type(0).data_type;
  const Dim span = step > 0 ? limit - start : start - limit;
  if (!node.sizes().AtLeast(span, 1, "counts at least one number"))
    return Output(Binding::Empty({type, {0}}));
  // A float32 span of more would be rounded.
  if (IsFloat(type) &&
      !node.sizes().AtLeast(kMaxTableSize, span, "counts in float32"))
    return Unsupported("a result of more than ", kMaxTableSize, " elements");
  const Dim count = CeilDiv(span, Dim(std::abs(step)));
  Binding result = Binding::Of(node.builder(),
                               node.Cast(node.Range(start, count, step), type));
  const Dim last = start + (count - 1) * step;
  if (!IsFloat(type))
    result.bounds = {step > 0 ? start : last, step > 0 ? last : start, true};
  return Output(result);
}

Outputs Range(NodeView& node) {
  node.Ignore("stash_type");
  if (node.Bound(0).sizes || node.Bound(1).sizes) {
    const std::optional<Dim> start = WholeNumber(node.Bound(0), node.sizes());
    const std::optional<Dim> limit = WholeNumber(node.Bound(1), node.sizes());
    const Dim step = WholeNumber(node.Bound(2), node.sizes()).value_or(0);
    if (start && limit && step.is_number() && step != 0 && step != INT64_MIN)
      return OpenRange(node, *start, *limit, step.number());
  }
  WELDNN_ASSIGN_OR_RETURN(const Number start, node.KnownScalar(0));
  WELDNN_ASSIGN_OR_RETURN(const Number limit, node.KnownScalar(1));
  WELDNN_ASSIGN_OR_RETURN(const Number delta, node.KnownScalar(2));
  WELDNN_ASSIGN_OR_RETURN(
      const NumberRange range,
      NumberRange::Of(node.Type(0).data_type, start, limit, delta));
  return Tabulate(node, range.type, [&](int64_t i) { return range[i]; });
}

Outputs EyeLike(NodeView& node) {
  WELDNN_ASSIGN_OR_RETURN(const Dims shape, node.ShapeOf(0, 2, 2));
  DataType type = node.Declared(0);
  bool is_bool = node.Bound(0).is_bool;
  if (const auto dtype = node.Find<int64_t>("dtype")) {
    is_bool = IsBool(*dtype);
    WELDNN_ASSIGN_OR_RETURN(type, ToDataType(*dtype));
  }
  const Operand diagonal =
      node.Sub(node.Iota(shape[1]), node.Iota(shape[0], 1));
  const Operand y = node.Cast(node.Equal(diagonal, node.Int("k", 0)), type);
  return Output(Declare(node, y, type, is_bool));
}

// a0 - a1 cos(t) + a2 cos(2t), over one period.
Outputs CosineWindow(NodeView& node, double a0, double a1, double a2) {
  WELDNN_ASSIGN_OR_RETURN(const Number length, node.KnownScalar(0));
  WELDNN_ASSIGN_OR_RETURN(const DataType type,
                          ToDataType(node.Int("output_datatype", 1)));
  if (!IsFloat(type)) return Unsupported("a window of ", type);
  const double period =
      length.As<double>() - (node.Flag("periodic", true) ? 0 : 1);
  return Tabulate(node, {type, {length.CastTo(DataType::kInt64).As<int64_t>()}},
                  [&](int64_t i) {
                    const double t =
                        2 * std::numbers::pi * static_cast<double>(i) / period;
                    return a0 - a1 * std::cos(t) + a2 * std::cos(2 * t);
                  });
}

Outputs BlackmanWindow(NodeView& node) {
  return CosineWindow(node, 0.42, 0.5, 0.08);
}

Outputs HammingWindow(NodeView& node) {
  if (node.opset() < 29) return CosineWindow(node, 25.0 / 46, 21.0 / 46, 0);
  return CosineWindow(node, node.Float("alpha", 0.54), node.Float("beta", 0.46),
                      0);
}

Outputs HannWindow(NodeView& node) { return CosineWindow(node, 0.5, 0.5, 0); }

constexpr Converter kConverters[] = {
    {"BlackmanWindow", 1, 1, BlackmanWindow},
    {"Constant", 0, 0, Constant},
    {"ConstantOfShape", 1, 1, ConstantOfShape},
    {"EyeLike", 1, 1, EyeLike},
    {"HammingWindow", 1, 1, HammingWindow},
    {"HannWindow", 1, 1, HannWindow},
    {"Range", 3, 3, Range},
    {"Shape", 1, 1, ShapeOf},
    {"Size", 1, 1, Size},
};

}  // namespace

absl::Span<const Converter> ConstantConverters() { return kConverters; }

}  // namespace weldnn::onnx
