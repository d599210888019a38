// Normalizations and softmax.

#include <algorithm>
#include <string>
#include <vector>

#include "formats/onnx/converters/converters.h"

namespace weldnn::onnx {
namespace {

double Epsilon(NodeView& node) { return node.Float("epsilon", 1e-5F); }

absl::Status CheckHasChannels(const ValueType& type) {
  if (type.rank() >= 2) return absl::OkStatus();
  return Invalid("the input is ", type,
                 ", but needs a batch and a channel axis");
}

absl::Status CheckStashType(NodeView& node) {
  const int64_t stash = node.Int("stash_type", 1);
  const absl::StatusOr<DataType> type = ToDataType(stash);
  const bool is_met = type.ok() && (*type == DataType::kFloat32 ||
                                    *type == node.Type(0).data_type);
  return is_met ? absl::OkStatus() : Unsupported("stash_type=", stash);
}

Operand Standardize(NodeView& node, Operand x, const Ints& axes) {
  return node.builder().LayerNormalization(
      x, {.axes = axes, .epsilon = Epsilon(node), .label = node.label()});
}

// Applies the inputs 1 and 2, a scale and a bias, in the shape given.
Operand ScaleAndShift(NodeView& node, Operand x, const Dims& shape) {
  x = node.Mul(x, node.InputAs(1, shape));
  return node.Add(x, node.InputAs(2, shape));
}

// With the input's own statistics. PyTorch standardizes weights in this way.
Outputs TrainingBatchNormalization(NodeView& node) {
  const ValueType& input = node.Type(0);
  WELDNN_RETURN_IF_ERROR(CheckHasChannels(input));
  Ints axes = AxisRange(1, input.rank());
  axes.front() = 0;
  Dims channels(input.rank() - 1, 1);
  channels.front() = input.shape[1];
  const Operand x = node.Input(0);
  const Operand y = ScaleAndShift(node, Standardize(node, x, axes), channels);
  if (!node.Wants(1) && !node.Wants(2)) return Output(node, y);
  const double momentum = node.Float("momentum", 0.9);
  const auto running = [&](int old, Operand current) {
    const ValueType& type = node.Type(old);
    return Declare(
        node,
        node.Add(node.Mul(node.Input(old), momentum),
                 node.Mul(node.Reshape(current, type.shape), 1 - momentum)),
        node.Declared(old));
  };
  const Operand mean = node.Reduce(Op::kReduceMean, x, axes);
  const Operand centered = node.Sub(x, mean);
  const Operand variance =
      node.Reduce(Op::kReduceMean, node.Mul(centered, centered), axes);
  return std::vector{Declare(node, y, node.Declared(0)), running(3, mean),
                     running(4, variance)};
}

Outputs BatchNormalization(NodeView& node) {
  node.Ignore("is_test");
  node.Ignore("momentum");
  if (!node.Flag("spatial", true)) return Unsupported("spatial=0");
  const bool has_statistics =
      std::any_of(node.outputs().begin() + 1, node.outputs().end(),
                  [](const std::string& name) { return !name.empty(); });
  if (node.opset() < 14 ? has_statistics : node.Flag("training_mode")) {
    return TrainingBatchNormalization(node);
  }
  const Operand x = node.Input(0);
  const BatchNormalizationOptions options{.scale = node.Input(1),
                                          .bias = node.Input(2),
                                          .epsilon = Epsilon(node),
                                          .label = node.label()};
  const Operand mean = node.Input(3);
  const Operand variance = node.Input(4);
  return Output(node,
                node.builder().BatchNormalization(x, mean, variance, options));
}

Outputs InstanceNormalization(NodeView& node) {
  WELDNN_RETURN_IF_ERROR(CheckHasChannels(node.Type(0)));
  const Dims& shape = node.Type(0).shape;
  Operand x = node.Input(0);
  if (shape.size() != 4) {
    x = node.Reshape(x, {shape[0], shape[1], 1,
                         Product(Dims(shape.begin() + 2, shape.end()))});
  }
  x = node.builder().InstanceNormalization(x, {.scale = node.Input(1),
                                               .bias = node.Input(2),
                                               .epsilon = Epsilon(node),
                                               .label = node.label()});
  return Output(node, node.Reshape(x, shape));
}

// Whether an input is absent, or has `shape` and the first input's data type.
bool IsPlain(NodeView& node, int input, const Dims& shape) {
  if (!node.Has(input)) return true;
  const ValueType& type = node.Type(input);
  return type.data_type == node.Type(0).data_type &&
         std::ranges::equal(type.shape, shape, [&](const Dim& a, const Dim& b) {
           return a == 1
                      ? b == 1
                      : node.sizes().Equal(
                            a, b, "takes a scale and a bias for each element");
         });
}

Outputs LayerNormalization(NodeView& node) {
  const ValueType& input = node.Type(0);
  WELDNN_RETURN_IF_ERROR(CheckStashType(node));
  WELDNN_ASSIGN_OR_RETURN(const int64_t axis, node.Axis(-1));
  const Ints axes = AxisRange(axis, input.rank());
  const Operand x = node.Input(0);
  const Operand scale = node.Input(1);
  const Dims tail(input.shape.begin() + axis, input.shape.end());
  Operand y;
  if (IsPlain(node, 1, tail) && IsPlain(node, 2, tail)) {
    y = node.builder().LayerNormalization(
        x, {scale, node.OptionalInput(2), axes, Epsilon(node), node.label()});
  } else {
    y = node.Mul(Standardize(node, x, axes), scale);
    if (node.Has(2)) y = node.Add(y, node.Input(2));
  }
  if (!node.Wants(1) && !node.Wants(2)) return Output(node, y);
  const Operand mean = node.Reduce(Op::kReduceMean, x, axes);
  const Operand deviation =
      RootMeanSquare(node, node.Sub(x, mean), axes, Epsilon(node));
  return std::vector{Declare(node, y, node.Declared(0)),
                     Declare(node, mean, DataType::kFloat32),
                     Declare(node, node.Div(1, deviation), DataType::kFloat32)};
}

Outputs RmsNormalization(NodeView& node) {
  WELDNN_RETURN_IF_ERROR(CheckStashType(node));
  WELDNN_ASSIGN_OR_RETURN(const int64_t axis, node.Axis(-1));
  const Ints axes = AxisRange(axis, node.Type(0).rank());
  const Operand x = node.Input(0);
  const Operand y = node.Div(x, RootMeanSquare(node, x, axes, Epsilon(node)));
  return Output(Declare(node, node.Mul(y, node.Input(1)), node.Declared(1)));
}

Outputs GroupNormalization(NodeView& node) {
  WELDNN_RETURN_IF_ERROR(CheckStashType(node));
  WELDNN_ASSIGN_OR_RETURN(const Dims shape, node.ShapeOf(0, 2));
  WELDNN_ASSIGN_OR_RETURN(
      const Operand y,
      StandardizeGroups(node, node.Input(0), shape, "num_groups"));
  // Opset 21 went from a scale for each group to one for each channel.
  if (node.opset() < 21) {
    return Output(
        node,
        node.Reshape(ScaleAndShift(node, y, {node.Int("num_groups", 1), 1}),
                     shape));
  }
  Dims channels(shape.size() - 1, 1);
  channels.front() = shape[1];
  return Output(node, ScaleAndShift(node, node.Reshape(y, shape), channels));
}

Outputs MeanVarianceNormalization(NodeView& node) {
  WELDNN_ASSIGN_OR_RETURN(
      Ints axes, ResolveAxes(node.Find<Ints>("axes").value_or(Ints{0, 2, 3}),
                             node.Type(0).rank()));
  if (axes.empty()) axes = AxisRange(0, node.Type(0).rank());
  Operand x = node.Input(0);
  x = node.Sub(x, node.Reduce(Op::kReduceMean, x, axes));
  x = node.Div(x, node.Add(RootMeanSquare(node, x, axes, 0),
                           node.Float("epsilon", 1e-9)));
  return Output(node, x);
}

Outputs LpNormalization(NodeView& node) {
  WELDNN_ASSIGN_OR_RETURN(const int64_t axis, node.Axis(-1));
  const int64_t p = node.Int("p", 2);
  if (p != 1 && p != 2) return Unsupported("p=", p);
  const Operand x = node.Input(0);
  const Operand norm =
      node.Reduce(p == 1 ? Op::kReduceL1 : Op::kReduceL2, x, {axis});
  return Output(node, node.Where(node.Equal(norm, 0), 0, node.Div(x, norm)));
}

Outputs Lrn(NodeView& node) {
  WELDNN_ASSIGN_OR_RETURN(const int64_t size, node.Required<int64_t>("size"));
  const Operand y = node.builder().LocalResponseNormalization(
      node.Input(0), size,
      {.alpha = node.Float("alpha", 1e-4),
       .beta = node.Float("beta", 0.75),
       .k = node.Float("bias", 1),
       .label = node.label()});
  return Output(node, y);
}

Operand Hardmax(NodeView& node, Operand x, int64_t axis) {
  const ValueType type = node.TypeOf(x);
  if (axis >= type.rank()) return x;  // A placeholder.
  const Operand best =
      node.builder().ArgMax(x, axis, {true, DataType::kInt64, node.label()});
  const Operand index = node.Iota(type.shape[axis], type.rank() - 1 - axis);
  return node.Cast(node.Equal(index, best), type.data_type);
}

Operand PlainSoftmax(NodeView& node, Operand x, int64_t axis) {
  return node.builder().Softmax(x, axis, {node.label()});
}

// Before opset 13, all axes from `axis` on count as one.
template <Operand (*along_axis)(NodeView&, Operand, int64_t)>
Outputs Softmax(NodeView& node) {
  const ValueType& input = node.Type(0);
  const bool flatten = node.opset() < 13;
  WELDNN_ASSIGN_OR_RETURN(
      int64_t axis,
      ResolveAxis(node.Int("axis", flatten ? 1 : -1), input.rank()));
  Dims shape = input.shape;
  if (flatten) {
    shape[axis] = Product(Dims(shape.begin() + axis, shape.end()));
    shape.resize(axis + 1);
  }
  const Operand y = along_axis(node, node.Reshape(node.Input(0), shape), axis);
  return Output(node, node.Reshape(y, input.shape));
}

constexpr Converter kConverters[] = {
    {"BatchNormalization", 5, 5, BatchNormalization},
    {"GroupNormalization", 3, 3, GroupNormalization},
    {"Hardmax", 1, 1, Softmax<Hardmax>},
    {"InstanceNormalization", 3, 3, InstanceNormalization},
    {"LRN", 1, 1, Lrn},
    {"LayerNormalization", 2, 3, LayerNormalization},
    {"LogSoftmax", 1, 1, Softmax<LogSoftmax>},
    {"LpNormalization", 1, 1, LpNormalization},
    {"MeanVarianceNormalization", 1, 1, MeanVarianceNormalization},
    {"RMSNormalization", 2, 2, RmsNormalization},
    // ONNX Runtime puts it into ONNX's own domain.
    {"SimplifiedLayerNormalization", 2, 2, RmsNormalization},
    {"Softmax", 1, 1, Softmax<PlainSoftmax>},
};

}  // namespace

Operand RootMeanSquare(NodeView& node, Operand x, const Ints& axes,
                       double epsilon) {
  const Operand mean = node.Reduce(Op::kReduceMean, node.Mul(x, x), axes);
  return node.Apply(Op::kSqrt, {node.Add(mean, epsilon)});
}

absl::StatusOr<Operand> StandardizeGroups(NodeView& node, Operand x,
                                          const Dims& shape,
                                          std::string_view count) {
  WELDNN_ASSIGN_OR_RETURN(const int64_t groups, node.Required<int64_t>(count));
  const int64_t channels =
      node.sizes().Settle(shape[1], "needs a fixed channel count");
  if (groups < 1 || channels % groups != 0) {
    return Invalid(count, " is ", groups, ", but must divide the ", channels,
                   " channels");
  }
  const Dim rest =
      channels / groups * Product(Dims(shape.begin() + 2, shape.end()));
  return Standardize(node, node.Reshape(x, {shape[0], groups, rest}), {2});
}

// The logarithm of a softmax would lose whatever underflows in it. A maximum's
// term of 1 is kept from the sum, which would lose what is small beside it.
Operand LogSoftmax(NodeView& node, Operand x, int64_t axis) {
  const Operand shifted = node.Sub(x, node.Reduce(Op::kReduceMax, x, {axis}));
  const Operand is_top = node.Equal(shifted, 0);
  const Operand tops = node.Reduce(
      Op::kReduceSum, node.Cast(is_top, node.TypeOf(x).data_type), {axis});
  const Operand others = node.Reduce(
      Op::kReduceSum, node.Where(is_top, 0, node.Apply(Op::kExp, {shifted})),
      {axis});
  return node.Sub(shifted, Log1p(node, node.Add(others, node.Sub(tops, 1))));
}

absl::Span<const Converter> NormalizationConverters() { return kConverters; }

}  // namespace weldnn::onnx
