// Operators whose results are settled at import.

#include <algorithm>
#include <optional>
#include <vector>

#include "formats/onnx/converters.h"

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
  if (auto value = node.Find<Tensor>("value")) {
    return Output(Binding::Of(*value));
  }
  return Unsupported("a constant that is not a dense tensor of numbers");
}

Outputs ConstantOfShape(NodeView& node) {
  WELDNN_ASSIGN_OR_RETURN(Shape shape, node.KnownInts(0));
  const std::optional<Tensor> value = node.Find<Tensor>("value");
  if (value && value->type.element_count() != 1) {
    return Invalid("value is ", ToString(value->type),
                   ", but must have one element");
  }
  const DataType type = value ? value->type.data_type : DataType::kFloat32;
  if (std::ranges::count(shape, 0) > 0) {
    return Output(Binding::Empty({type, shape}));
  }
  GraphBuilder& b = node.builder();
  const Operand scalar = b.Constant(type, value ? value->Get(0) : Number(0));
  return Output(node, b.Expand(scalar, shape, {node.label()}));
}

Outputs ShapeOf(NodeView& node) {
  const Shape& shape = node.Type(0).shape;
  const int64_t rank = std::ssize(shape);
  const auto position = [&](int64_t axis) {
    return shape.begin() +
           std::clamp<int64_t>(axis < 0 ? axis + rank : axis, 0, rank);
  };
  const auto start = position(node.Int("start", 0));
  const auto end = position(node.Int("end", rank));
  return KnownList(DataType::kInt64, Ints(start, std::max(start, end)));
}

Outputs Size(NodeView& node) {
  return KnownOutput<int64_t>({DataType::kInt64, {}},
                              {node.Type(0).element_count()});
}

constexpr Converter kConverters[] = {
    {"Constant", 0, 0, Constant},
    {"ConstantOfShape", 1, 1, ConstantOfShape},
    {"Shape", 1, 1, ShapeOf},
    {"Size", 1, 1, Size},
};

}  // namespace

absl::Span<const Converter> ConstantConverters() { return kConverters; }

}  // namespace weldnn::onnx
