// Arithmetic, logic, activations and casts.

#include <cmath>
#include <numbers>
#include <optional>
#include <string>
#include <vector>

#include "formats/onnx/converters.h"

namespace weldnn::onnx {
namespace {

// For an operator that WebNN has with the same operands and no attributes.
template <Op op>
Outputs Direct(NodeView& node) {
  std::vector<std::optional<Operand>> operands;
  for (int i = 0; i < node.input_count(); ++i) {
    operands.emplace_back(node.Input(i));
  }
  return Output(node, node.Apply(op, operands));
}

Operand Accumulate(NodeView& node, Op op) {
  Operand result = node.Input(0);
  for (int i = 1; i < node.input_count(); ++i) {
    result = node.Apply(op, {result, node.Input(i)});
  }
  return result;
}

template <Op op>
Outputs Variadic(NodeView& node) {
  return Output(node, Accumulate(node, op));
}

Outputs Mean(NodeView& node) {
  return Output(node, node.Apply(Op::kDiv, {Accumulate(node, Op::kAdd),
                                            node.Scalar(node.input_count())}));
}

Outputs Pow(NodeView& node) {
  const DataType type = node.Type(0).data_type;
  const DataType exponent_type = node.Type(1).data_type;
  // A cast to any other type could change the exponent.
  if (type != exponent_type && type != DataType::kFloat32 &&
      (type != DataType::kInt64 || IsFloat(exponent_type))) {
    return Unsupported("a base of ", type, " with an exponent of ",
                       exponent_type);
  }
  return Output(node, node.Apply(Op::kPow, {node.Input(0),
                                            node.Cast(node.Input(1), type)}));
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
  // clamp refuses crossed bounds, of which ONNX takes the upper one.
  if (options.min_value && options.max_value &&
      options.min_value->As<long double>() >
          options.max_value->As<long double>()) {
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

Operand Times(NodeView& node, Operand x, double factor) {
  return factor == 1 ? x : node.Apply(Op::kMul, {x, node.Scalar(factor)});
}

Outputs Elu(NodeView& node) {
  return Output(node, node.builder().Elu(node.Input(0), {node.Float("alpha", 1),
                                                         node.label()}));
}

Outputs Selu(NodeView& node) {
  const Operand elu = node.builder().Elu(
      node.Input(0), {node.Float("alpha", 1.67326319217681885), node.label()});
  return Output(node,
                Times(node, elu, node.Float("gamma", 1.05070102214813232)));
}

Outputs LeakyRelu(NodeView& node) {
  return Output(node,
                node.builder().LeakyRelu(
                    node.Input(0), {node.Float("alpha", 0.01), node.label()}));
}

Outputs HardSigmoid(NodeView& node) {
  const HardSigmoidOptions options{.alpha = node.Float("alpha", 0.2),
                                   .beta = node.Float("beta", 0.5),
                                   .label = node.label()};
  return Output(node, node.builder().HardSigmoid(node.Input(0), options));
}

// x * sigmoid(gate).
Outputs Gated(NodeView& node, Operand gate) {
  return Output(node, node.Apply(Op::kMul, {node.Input(0),
                                            node.Apply(Op::kSigmoid, {gate})}));
}

Outputs Swish(NodeView& node) {
  return Gated(node, Times(node, node.Input(0), node.Float("alpha", 1)));
}

Outputs Gelu(NodeView& node) {
  const std::string approximate = node.String("approximate", "none");
  if (approximate == "none") return Direct<Op::kGelu>(node);
  if (approximate != "tanh") return Unsupported("approximate=", approximate);
  // (1 + tanh(u)) / 2 is sigmoid(2u), which does not cancel in the tail.
  const Operand x = node.Input(0);
  const Operand cube = node.Apply(Op::kMul, {node.Apply(Op::kMul, {x, x}), x});
  const Operand sum = node.Apply(Op::kAdd, {x, Times(node, cube, 0.044715)});
  return Gated(node, Times(node, sum, 2 * std::sqrt(2 / std::numbers::pi)));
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
  if (node.Bound(0).is_empty()) {
    return Output(Binding::Empty({type, node.Type(0).shape}));
  }
  if (to_bool) {
    return Output(node,
                  node.Apply(Op::kNotEqual, {node.Input(0), node.Scalar(0)}));
  }
  if (node.Type(0).data_type == type) return Output(node.Bound(0));
  return Output(node, node.Cast(node.Input(0), type));
}

Outputs Cast(NodeView& node) {
  WELDNN_ASSIGN_OR_RETURN(int64_t to, node.Required<int64_t>("to"));
  WELDNN_ASSIGN_OR_RETURN(DataType type, ToDataType(to));
  return CastTo(node, type, IsBool(to));
}

Outputs CastLike(NodeView& node) {
  const DataType type = node.Type(1).data_type;
  // A binding does not say which of the two it is, and their casts differ.
  if (type == DataType::kUint8) return Unsupported("a uint8 or bool target");
  return CastTo(node, type, /*to_bool=*/false);
}

Outputs Identity(NodeView& node) { return Output(node.Bound(0)); }

Outputs Dropout(NodeView& node) {
  node.Ignore("ratio");
  node.Ignore("seed");
  if (node.Has(2)) {
    WELDNN_ASSIGN_OR_RETURN(Number training, node.KnownScalar(2));
    if (training.As<bool>()) return Unsupported("training_mode");
  }
  return Identity(node);
}

constexpr Converter kConverters[] = {
    {"Abs", 1, 1, Direct<Op::kAbs>},
    {"Add", 2, 2, Direct<Op::kAdd>},
    {"And", 2, 2, Direct<Op::kLogicalAnd>},
    {"Cast", 1, 1, Cast},
    {"CastLike", 2, 2, CastLike},
    {"Ceil", 1, 1, Direct<Op::kCeil>},
    {"Clip", 1, 3, Clip},
    {"Cos", 1, 1, Direct<Op::kCos>},
    {"Div", 2, 2, Direct<Op::kDiv>},
    {"Dropout", 1, 3, Dropout},
    {"Elu", 1, 1, Elu},
    {"Equal", 2, 2, Direct<Op::kEqual>},
    {"Erf", 1, 1, Direct<Op::kErf>},
    {"Exp", 1, 1, Direct<Op::kExp>},
    {"Floor", 1, 1, Direct<Op::kFloor>},
    {"Gelu", 1, 1, Gelu},
    {"Greater", 2, 2, Direct<Op::kGreater>},
    {"GreaterOrEqual", 2, 2, Direct<Op::kGreaterOrEqual>},
    {"HardSigmoid", 1, 1, HardSigmoid},
    {"HardSwish", 1, 1, Direct<Op::kHardSwish>},
    {"Identity", 1, 1, Identity},
    {"IsNaN", 1, 1, Direct<Op::kIsNaN>},
    {"LeakyRelu", 1, 1, LeakyRelu},
    {"Less", 2, 2, Direct<Op::kLesser>},
    {"LessOrEqual", 2, 2, Direct<Op::kLesserOrEqual>},
    {"Log", 1, 1, Direct<Op::kLog>},
    {"Max", 1, kVariadic, Variadic<Op::kMax>},
    {"Mean", 1, kVariadic, Mean},
    {"Min", 1, kVariadic, Variadic<Op::kMin>},
    {"Mish", 1, 1, Mish},
    {"Mul", 2, 2, Direct<Op::kMul>},
    {"Neg", 1, 1, Direct<Op::kNeg>},
    {"Not", 1, 1, Direct<Op::kLogicalNot>},
    {"Or", 2, 2, Direct<Op::kLogicalOr>},
    {"PRelu", 2, 2, Direct<Op::kPrelu>},
    {"Pow", 2, 2, Pow},
    {"Reciprocal", 1, 1, Direct<Op::kReciprocal>},
    {"Relu", 1, 1, Direct<Op::kRelu>},
    {"Round", 1, 1, Direct<Op::kRoundEven>},
    {"Selu", 1, 1, Selu},
    {"Sigmoid", 1, 1, Direct<Op::kSigmoid>},
    {"Sign", 1, 1, Direct<Op::kSign>},
    {"Sin", 1, 1, Direct<Op::kSin>},
    {"Softplus", 1, 1, Direct<Op::kSoftplus>},
    {"Softsign", 1, 1, Direct<Op::kSoftsign>},
    {"Sqrt", 1, 1, Direct<Op::kSqrt>},
    {"Sub", 2, 2, Direct<Op::kSub>},
    {"Sum", 1, kVariadic, Variadic<Op::kAdd>},
    {"Swish", 1, 1, Swish},
    {"Tan", 1, 1, Direct<Op::kTan>},
    {"Tanh", 1, 1, Direct<Op::kTanh>},
    {"Where", 3, 3, Direct<Op::kWhere>},
    {"Xor", 2, 2, Direct<Op::kLogicalXor>},
};

}  // namespace

absl::Span<const Converter> ElementwiseConverters() { return kConverters; }

}  // namespace weldnn::onnx
