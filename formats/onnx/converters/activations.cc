#include "formats/onnx/converters/activations.h"

#include <cmath>
#include <limits>
#include <numbers>

#include "absl/strings/match.h"
#include "formats/onnx/attribute_reader.h"

namespace weldnn::onnx {
namespace {

Operand Times(Emitter& e, Operand x, double factor) {
  return factor == 1 ? x : e.Mul(x, factor);
}

// alpha · op(beta · x).
template <Op op>
Operand Scaled(Emitter& e, Operand x, double alpha, double beta) {
  return Times(e, e.Apply(op, {Times(e, x, beta)}), alpha);
}

Operand Affine(Emitter& e, Operand x, double alpha, double beta) {
  return e.Add(e.Mul(x, alpha), beta);
}

Operand Clip(Emitter& e, Operand x, double low, double high) {
  return e.builder().Clamp(x, {low, high, e.label()});
}

Operand Elu(Emitter& e, Operand x, double alpha, double gamma) {
  return Times(e, e.builder().Elu(x, {alpha, e.label()}), gamma);
}

Operand HardSigmoid(Emitter& e, Operand x, double alpha, double beta) {
  return e.builder().HardSigmoid(x, {alpha, beta, e.label()});
}

Operand LeakyRelu(Emitter& e, Operand x, double alpha, double /*beta*/) {
  return e.builder().LeakyRelu(x, {alpha, e.label()});
}

Operand ThresholdedRelu(Emitter& e, Operand x, double alpha, double /*beta*/) {
  return e.Where(e.Less(alpha, x), x, 0);
}

constexpr double kLargest = std::numeric_limits<float>::max();

constexpr Activation kActivations[] = {
    {"Affine", 2, {1, 0}, Affine},
    {"Clip", 2, {-kLargest, kLargest}, Clip},
    {"Elu", 1, {1, 1}, Elu},
    {"HardSigmoid", 2, {0.2F, 0.5}, HardSigmoid},
    {"HardSwish", 0, {1, 1}, Scaled<Op::kHardSwish>},
    {"LeakyRelu", 1, {0.01F}, LeakyRelu},
    {"ParametricSoftplus", 2, {1, 1}, Scaled<Op::kSoftplus>},
    {"Relu", 0, {1, 1}, Scaled<Op::kRelu>},
    {"ScaledTanh", 2, {1, 1}, Scaled<Op::kTanh>},
    {"Selu", 2, {1.67326319217681885, 1.05070102214813232}, Elu},
    {"Sigmoid", 0, {1, 1}, Scaled<Op::kSigmoid>},
    {"Softplus", 0, {1, 1}, Scaled<Op::kSoftplus>},
    {"Softsign", 0, {1, 1}, Scaled<Op::kSoftsign>},
    {"Tanh", 0, {1, 1}, Scaled<Op::kTanh>},
    {"ThresholdedRelu", 1, {1}, ThresholdedRelu},
};

Operand Gated(Emitter& e, Operand x, Operand gate) {
  return e.Mul(x, e.Apply(Op::kSigmoid, {gate}));
}

}  // namespace

absl::StatusOr<Activation> Activation::Named(std::string_view name) {
  for (const Activation& activation : kActivations) {
    if (absl::EqualsIgnoreCase(activation.name, name)) return activation;
  }
  return Unsupported("the activation ", name);
}

// (1 + tanh(u)) / 2 is sigmoid(2u), which does not cancel in the tail.
Operand ApproximateGelu(Emitter& e, Operand x) {
  const Operand cube = e.Mul(e.Mul(x, x), x);
  return Gated(e, x,
               e.Mul(e.Add(x, e.Mul(cube, 0.044715)),
                     2 * std::sqrt(2 / std::numbers::pi)));
}

Operand Swish(Emitter& e, Operand x, double alpha) {
  return Gated(e, x, Times(e, x, alpha));
}

}  // namespace weldnn::onnx
