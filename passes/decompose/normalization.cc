#include "passes/decompose/normalization.h"

#include <optional>
#include <vector>

#include "passes/decompose/reduction.h"

namespace weldnn::decompose {
namespace {

// Takes statistics over `axes`. Operands 1 and 2, the scale and the bias, lie
// along `parameter_axes`.
Term Normalize(const Call& call, const std::vector<int>& axes,
               const std::vector<int>& parameter_axes) {
  const Term x = call.operand(0);
  const Term centred = x - Mean(x, axes);
  Term y = centred * (1 / Deviation(Mean(centred * centred, axes), call));
  if (const std::optional<Term> scale = call.option(1)) {
    y = y * scale->BroadcastAlong(parameter_axes, x.shape());
  }
  if (const std::optional<Term> bias = call.option(2)) {
    y = y + bias->BroadcastAlong(parameter_axes, x.shape());
  }
  return y;
}

}  // namespace

Term Deviation(Term variance, const Call& call) {
  return Apply(prim::Opcode::kSqrt,
               variance + call.attributes.Float("epsilon"));
}

// The mean is subtracted first: x·a + b loses the digits that x shares with it.
Term BatchNormalization(const Call& call) {
  const Term x = call.operand(0);
  const auto spread = [&](Term channels) {
    return channels.BroadcastAlong({call.axis()}, x.shape());
  };
  const Term scale = call.option(3).value_or(x.Scalar(1));
  const Term y = (x - spread(call.operand(1))) *
                 spread(scale / Deviation(call.operand(2), call));
  const std::optional<Term> bias = call.option(4);
  return bias ? y + spread(*bias) : y;
}

Term InstanceNormalization(const Call& call) {
  return call.attributes.String("layout") == "nchw"
             ? Normalize(call, {2, 3}, {1})
             : Normalize(call, {1, 2}, {3});
}

Term LayerNormalization(const Call& call) {
  return Normalize(call, call.axes(), call.axes());
}

}  // namespace weldnn::decompose
