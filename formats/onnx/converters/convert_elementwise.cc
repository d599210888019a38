// Arithmetic, logic, activations and casts.

#include <algorithm>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "formats/onnx/converters/activations.h"
#include "formats/onnx/converters/converters.h"

namespace weldnn::onnx {
namespace {

// Only 0 and 1 broadcast to 0. `empty_axes` are counted from the end.
absl::Status CheckMeetsEmpty(NodeView& node, const Dims& shape,
                             const Ints& empty_axes) {
  for (const int64_t axis : empty_axes) {
    if (-axis > std::ssize(shape)) continue;
    const Dim& extent = shape.end()[axis];
    if (extent != 0 &&
        !node.sizes().DemandEqual(extent, 1, "broadcasts an axis to size 0"))
      return Invalid(shape, " does not broadcast with an empty tensor");
  }
  return absl::OkStatus();
}

// The result is empty too, so only its type has to be found.
Outputs ElementwiseOnEmpty(NodeView& node, Op op) {
  std::vector<ValueType> types;
  std::vector<std::string> names;
  Ints empty_axes;  // Counted from the end.
  for (int i = 0; i < node.input_count(); ++i) {
    ValueType& type = types.emplace_back(node.Type(i));
    names.push_back(type.ToString());
    if (i == 1 && !node.Bound(i).is_empty()) {
      WELDNN_ASSIGN_OR_RETURN(const Operand second, SecondOperand(node));
      type = node.TypeOf(second);
    }
    for (int axis = 0; axis < type.rank(); ++axis) {
      if (type.shape[axis] == 0) empty_axes.push_back(axis - type.rank());
    }
  }
  const std::string inputs = absl::StrJoin(names, " and ");
  Dims shape;
  std::vector<std::optional<Operand>> scalars;
  for (const auto& [data_type, own] : types) {
    WELDNN_RETURN_IF_ERROR(CheckMeetsEmpty(node, own, empty_axes));
    if (own.size() > shape.size())
      shape.insert(shape.begin(), own.size() - shape.size(), 1);
    for (int64_t axis = -std::ssize(own); axis < 0; ++axis) {
      if (std::ranges::count(empty_axes, axis) > 0) continue;
      const std::optional<Dim> both =
          node.Broadcast(shape.end()[axis], own.end()[axis]);
      if (!both) return Invalid(inputs, " do not broadcast");
      shape.end()[axis] = *both;
    }
    scalars.emplace_back(node.builder().Constant(data_type, 0));
  }
  for (const int64_t axis : empty_axes) shape.end()[axis] = 0;
  const Operand scalar = node.Apply(op, scalars);
  // The builder's own words would be of the scalars.
  if (absl::IsInvalidArgument(node.builder().status())) {
    node.builder().TakeError().IgnoreError();
    return Invalid("does not take the data types of ", inputs);
  }
  return Output(Binding::Empty({node.TypeOf(scalar).data_type, shape}));
}

// For an operator that WebNN has with the same operands and no attributes.
Outputs Elementwise(NodeView& node, Op op) {
  for (int i = 0; i < node.input_count(); ++i) {
    if (node.Bound(i).is_empty()) return ElementwiseOnEmpty(node, op);
  }
  std::vector<std::optional<Operand>> operands;
  for (int i = 0; i < node.input_count(); ++i) {
    WELDNN_ASSIGN_OR_RETURN(operands.emplace_back(),
                            i == 1 ? SecondOperand(node) : node.Input(i));
  }
  return Output(node, node.Apply(op, operands));
}

template <Op op>
Outputs Direct(NodeView& node) {
  return Elementwise(node, op);
}

template <Op op>
Outputs Predicate(NodeView& node) {
  WELDNN_ASSIGN_OR_RETURN(std::vector<Binding> outputs, Elementwise(node, op));
  outputs.front().is_bool = true;
  return outputs;
}

Binding AsBool(NodeView& node, Operand x) {
  return Declare(node, x, DataType::kUint8, /*is_bool=*/true);
}

Operand Accumulate(NodeView& node, Op op) {
  Operand result = node.Input(0);
  for (int i = 1; i < node.input_count(); ++i) {
    result = node.Binary(op, result, node.Input(i));
  }
  return result;
}

template <Op op>
Outputs Variadic(NodeView& node) {
  return Output(node, Accumulate(node, op));
}

Outputs Mean(NodeView& node) {
  const DataType type = node.Type(0).data_type;
  if (!IsFloat(type)) return Unsupported("an input of ", type);
  return Output(node, node.Div(Accumulate(node, Op::kAdd), node.input_count()));
}

// An unsigned number is its own magnitude.
Outputs Abs(NodeView& node) {
  if (IsSigned(node.Type(0).data_type)) return Direct<Op::kAbs>(node);
  return Output(node.Bound(0));
}

// Before opset 7, a list of slopes has one for each channel.
Outputs PRelu(NodeView& node) {
  const int rank = node.Type(0).rank();
  if (node.opset() >= 7 || rank < 2 || node.Type(1).rank() != 1)
    return Direct<Op::kPrelu>(node);
  Dims shape(rank - 1, 1);
  shape[0] = node.Type(1).shape[0];
  return Output(node,
                node.Binary(Op::kPrelu, node.Input(0), node.InputAs(1, shape)));
}

Outputs IsInf(NodeView& node) {
  const Operand x = node.Input(0);
  Operand found = node.Apply(Op::kIsInfinite, {x});
  if (!node.Flag("detect_negative", true))
    found = node.Where(node.Less(x, 0), 0, found);
  if (!node.Flag("detect_positive", true))
    found = node.Where(node.Less(0, x), 0, found);
  return Output(AsBool(node, found));
}

// WebNN's sign of NaN is 0.
Outputs Sign(NodeView& node) {
  if (!IsFloat(node.Type(0).data_type) || node.Bound(0).is_empty())
    return Direct<Op::kSign>(node);
  const Operand x = node.Input(0);
  return Output(node, node.Where(node.Apply(Op::kIsNaN, {x}), x,
                                 node.Apply(Op::kSign, {x})));
}

Outputs Shrink(NodeView& node) {
  const DataType type = node.Type(0).data_type;
  if (!IsFloat(type)) return Unsupported("an input of ", type);
  const Operand x = node.Input(0);
  const double bias = node.Float("bias", 0);
  const double limit = node.Float("lambd", 0.5);
  const Operand above = node.Where(node.Less(limit, x), node.Sub(x, bias), 0);
  return Output(node,
                node.Where(node.Less(x, -limit), node.Add(x, bias), above));
}

Outputs Celu(NodeView& node) {
  const Operand x = node.Input(0);
  const double alpha = node.Float("alpha", 1);
  if (alpha <= 0) return Unsupported("alpha=", alpha);
  return Output(node,
                node.Mul(node.Apply(Op::kElu, {node.Div(x, alpha)}), alpha));
}

bool Exceeds(Number a, Number b, DataType type) {
  if (IsFloat(type)) return a.As<double>() > b.As<double>();
  a = a.CastTo(type);
  b = b.CastTo(type);
  return IsSigned(type) ? a.As<int64_t>() > b.As<int64_t>()
                        : a.As<uint64_t>() > b.As<uint64_t>();
}

Outputs Clip(NodeView& node) {
  ClampOptions options{.label = node.label()};
  if (node.opset() < 11) {
    options.min_value = node.Find<double>("min");
    options.max_value = node.Find<double>("max");
  }
  for (auto [input, bound] :
       {std::pair(1, &options.min_value), std::pair(2, &options.max_value)}) {
    if (node.Has(input) && node.Bound(input).known) {
      WELDNN_ASSIGN_OR_RETURN(*bound, node.KnownScalar(input));
    }
  }
  // ONNX's default bounds are finite, and clamp's are not.
  if (IsFloat(node.Type(0).data_type)) {
    const double largest = node.Type(0).data_type == DataType::kFloat64
                               ? std::numeric_limits<double>::max()
                               : std::numeric_limits<float>::max();
    if (!node.Has(1) && !options.min_value) options.min_value = -largest;
    if (!node.Has(2) && !options.max_value) options.max_value = largest;
  }
  // clamp refuses crossed bounds, of which ONNX takes the upper one.
  if (options.min_value && options.max_value &&
      Exceeds(*options.min_value, *options.max_value, node.Type(0).data_type)) {
    options.min_value = options.max_value;
  }
  Operand x = node.Input(0);
  if (node.Has(1) && !options.min_value) {
    x = node.Apply(Op::kMax, {x, node.Input(1)});
  }
  if (options.min_value || options.max_value) {
    x = node.builder().Clamp(x, options);
  }
  if (node.Has(2) && !options.max_value) {
    x = node.Apply(Op::kMin, {x, node.Input(2)});
  }
  return Output(node, x);
}

// One whose operator has the name of the Activation.
Outputs Activate(NodeView& node) {
  WELDNN_ASSIGN_OR_RETURN(Activation activation, Activation::Named(node.op()));
  auto& [first, second] = activation.parameters;
  first = node.Float("alpha", first);
  if (activation.parameter_count > 1)
    second = node.Float(activation.name == "Selu" ? "gamma" : "beta", second);
  return Output(node, activation(node, node.Input(0)));
}

// With a second input, these two are the gates of SwiGLU and GeGLU.
Outputs Gate(NodeView& node, Operand gate) {
  if (!node.Has(1)) return Output(node, gate);
  WELDNN_RETURN_IF_ERROR(node.ExpectShape(1, node.Type(0).shape));
  return Output(node, node.Mul(gate, node.Input(1)));
}

Outputs SwishGate(NodeView& node) {
  return Gate(node, Swish(node, node.Input(0), node.Float("alpha", 1)));
}

Outputs Gelu(NodeView& node) {
  const std::string approximate = node.String("approximate", "none");
  const Operand x = node.Input(0);
  if (approximate == "none") return Gate(node, node.Apply(Op::kGelu, {x}));
  if (approximate != "tanh") return Unsupported("approximate=", approximate);
  return Gate(node, ApproximateGelu(node, x));
}

Outputs Mish(NodeView& node) {
  const Operand x = node.Input(0);
  const Operand gate = node.Apply(Op::kTanh, {node.Apply(Op::kSoftplus, {x})});
  return Output(node, node.Apply(Op::kMul, {x, gate}));
}

Outputs CastTo(NodeView& node, DataType type, bool to_bool) {
  // These concern only the 8-bit floating-point types.
  node.Ignore("saturate");
  node.Ignore("round_mode");
  Binding result = node.Bound(0);
  if (result.is_empty()) {
    WELDNN_ASSIGN_OR_RETURN(result, Binding::Empty({type, node.Type(0).shape}));
  } else if (to_bool) {
    result = AsBool(node,
                    node.Apply(Op::kNotEqual, {node.Input(0), node.Scalar(0)}));
  } else if (node.Type(0).data_type != type || result.type.data_type != type) {
    // This goes by how the input is held, so a cast to float16 always rounds.
    result = Binding::Of(node.builder(), node.Cast(node.Input(0), type));
  }
  if (type == DataType::kInt64) result.bounds = node.Bound(0).bounds;
  result.declared = type;
  result.is_bool = to_bool;
  return Output(result);
}

Outputs Cast(NodeView& node) {
  WELDNN_ASSIGN_OR_RETURN(int64_t to, node.Required<int64_t>("to"));
  WELDNN_ASSIGN_OR_RETURN(DataType type, ToDataType(to));
  return CastTo(node, type, IsBool(to));
}

Outputs CastLike(NodeView& node) {
  return CastTo(node, node.Declared(1), node.Bound(1).is_bool);
}

Outputs Identity(NodeView& node) { return Output(node.Bound(0)); }

Outputs Dropout(NodeView& node) {
  node.Ignore("is_test");
  node.Ignore("ratio");
  node.Ignore("seed");
  if (node.Has(2)) {
    WELDNN_ASSIGN_OR_RETURN(Number training, node.KnownScalar(2));
    if (training.As<bool>()) {
      WELDNN_ASSIGN_OR_RETURN(Number ratio,
                              node.Has(1) ? node.KnownScalar(1) : Number(0.5));
      if (ratio.As<double>() != 0) return Unsupported("training_mode");
    }
  }
  // Before opset 12, ONNX does not say what the mask is outside training.
  if (!node.Wants(1) || node.opset() < 12) return Identity(node);
  const ValueType type = {DataType::kUint8, node.Type(0).shape};
  if (!node.Bound(0).is_empty())
    return std::vector{node.Bound(0), AsBool(node, node.Full(type, 1))};
  WELDNN_ASSIGN_OR_RETURN(Binding mask, Binding::Empty(type));
  mask.is_bool = true;
  return std::vector{node.Bound(0), mask};
}

constexpr Converter kConverters[] = {
    {"Abs", 1, 1, Abs},
    {"Add", 2, 2, Direct<Op::kAdd>},
    {"And", 2, 2, Direct<Op::kLogicalAnd>},
    {"Cast", 1, 1, Cast, Float16::kKept},
    {"CastLike", 2, 2, CastLike, Float16::kKept},
    {"Ceil", 1, 1, Direct<Op::kCeil>},
    {"Celu", 1, 1, Celu},
    {"Clip", 1, 3, Clip},
    {"Cos", 1, 1, Direct<Op::kCos>},
    {"Div", 2, 2, Direct<Op::kDiv>},
    {"Dropout", 1, 3, Dropout},
    {"Elu", 1, 1, Activate},
    {"Equal", 2, 2, Predicate<Op::kEqual>},
    {"Erf", 1, 1, Direct<Op::kErf>},
    {"Exp", 1, 1, Direct<Op::kExp>},
    {"Floor", 1, 1, Direct<Op::kFloor>},
    {"GeGLU", 2, 2, Gelu},
    {"Gelu", 1, 1, Gelu},
    {"Greater", 2, 2, Predicate<Op::kGreater>},
    {"GreaterOrEqual", 2, 2, Predicate<Op::kGreaterOrEqual>},
    {"HardSigmoid", 1, 1, Activate},
    {"HardSwish", 1, 1, Direct<Op::kHardSwish>},
    {"Identity", 1, 1, Identity},
    {"IsInf", 1, 1, IsInf},
    {"IsNaN", 1, 1, Predicate<Op::kIsNaN>},
    {"LeakyRelu", 1, 1, Activate},
    {"Less", 2, 2, Predicate<Op::kLesser>},
    {"LessOrEqual", 2, 2, Predicate<Op::kLesserOrEqual>},
    {"Log", 1, 1, Direct<Op::kLog>},
    {"Max", 1, kVariadic, Variadic<Op::kMax>},
    {"Mean", 1, kVariadic, Mean},
    {"Min", 1, kVariadic, Variadic<Op::kMin>},
    {"Mish", 1, 1, Mish},
    {"Mul", 2, 2, Direct<Op::kMul>},
    {"Neg", 1, 1, Direct<Op::kNeg>},
    {"Not", 1, 1, Direct<Op::kLogicalNot>},
    {"Or", 2, 2, Direct<Op::kLogicalOr>},
    {"PRelu", 2, 2, PRelu},
    {"Reciprocal", 1, 1, Direct<Op::kReciprocal>},
    {"Relu", 1, 1, Direct<Op::kRelu>},
    {"Round", 1, 1, Direct<Op::kRoundEven>},
    {"Selu", 1, 1, Activate},
    {"Shrink", 1, 1, Shrink},
    {"Sigmoid", 1, 1, Direct<Op::kSigmoid>},
    {"Sign", 1, 1, Sign},
    {"Sin", 1, 1, Direct<Op::kSin>},
    {"Softplus", 1, 1, Direct<Op::kSoftplus>},
    {"Softsign", 1, 1, Direct<Op::kSoftsign>},
    {"Sqrt", 1, 1, Direct<Op::kSqrt>},
    {"Sub", 2, 2, Direct<Op::kSub>},
    {"Sum", 1, kVariadic, Variadic<Op::kAdd>},
    {"SwiGLU", 2, 2, SwishGate},
    {"Swish", 1, 1, SwishGate},
    {"Tan", 1, 1, Direct<Op::kTan>},
    {"Tanh", 1, 1, Direct<Op::kTanh>},
    {"ThresholdedRelu", 1, 1, Activate},
    {"Where", 3, 3, Direct<Op::kWhere>, Float16::kKept},
    {"Xor", 2, 2, Direct<Op::kLogicalXor>},
};

}  // namespace

absl::StatusOr<Operand> SecondOperand(NodeView& node) {
  if (node.opset() >= 7) return node.Input(1);
  Dims shape = node.Type(1).shape;
  const int64_t spare = node.Type(0).rank() - std::ssize(shape);
  const int64_t axis = node.Int("axis", spare);
  if (!node.Flag("broadcast") || shape.empty()) return node.Input(1);
  if (axis < 0 || axis > spare) {
    return Invalid("cannot line ", shape, " up with axis ", axis, " of ",
                   node.Type(0).shape);
  }
  shape.insert(shape.end(), spare - axis, 1);
  return node.InputAs(1, shape);
}

absl::Span<const Converter> ElementwiseConverters() { return kConverters; }

}  // namespace weldnn::onnx
