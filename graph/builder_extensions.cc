// GraphBuilder's methods for the operators that WebNN does not have.

#include "graph/choices.h"
#include "weldnn/builder.h"

namespace weldnn {
namespace {

using internal::Choice;

Attributes NormAttributes(const auto& options) {
  return {{"axis", options.axis}, {"epsilon", options.epsilon}};
}

// Batch norm's choices begin with group norm's, and name the one that it lacks.
Attributes BackwardAttributes(const auto& options) {
  return {{"axis", options.axis},
          {"epsilon", options.epsilon},
          {"useGlobalStats", options.use_global_stats},
          Choice(Op::kBatchNormalizationBackward, "propagation",
                 options.propagation)};
}

Attributes WithGroups(Attributes attributes, int64_t groups) {
  attributes.Set("groups", groups);
  return attributes;
}

Attributes LocalResponseAttributes(
    int64_t size, const LocalResponseNormalizationOptions& options) {
  return {{"size", size},
          {"alpha", options.alpha},
          {"beta", options.beta},
          {"k", options.k},
          Choice(Op::kLocalResponseNormalization, "region", options.region),
          {"axis", options.axis}};
}

}  // namespace

std::vector<Operand> GraphBuilder::BatchNormalizationTraining(
    Operand input, const BatchNormalizationOptions& options) {
  return Apply(Op::kBatchNormalizationTraining,
               {input, options.scale, options.bias}, NormAttributes(options),
               options.label);
}

std::vector<Operand> GraphBuilder::BatchNormalizationBackward(
    Operand grad_output, Operand input, Operand mean, Operand variance,
    const BatchNormalizationBackwardOptions& options) {
  return Apply(Op::kBatchNormalizationBackward,
               {grad_output, input, mean, variance, options.scale,
                options.grad_scale, options.grad_bias},
               BackwardAttributes(options), options.label);
}

Operand GraphBuilder::GroupNormalization(
    Operand input, int64_t groups, const GroupNormalizationOptions& options) {
  return Apply(
      Op::kGroupNormalization,
      {input, options.scale, options.bias, options.mean, options.variance},
      WithGroups(NormAttributes(options), groups), options.label)[0];
}

std::vector<Operand> GraphBuilder::GroupNormalizationTraining(
    Operand input, int64_t groups,
    const GroupNormalizationTrainingOptions& options) {
  return Apply(Op::kGroupNormalizationTraining,
               {input, options.scale, options.bias},
               WithGroups(NormAttributes(options), groups), options.label);
}

std::vector<Operand> GraphBuilder::GroupNormalizationBackward(
    Operand grad_output, Operand input, Operand mean, Operand variance,
    int64_t groups, const GroupNormalizationBackwardOptions& options) {
  return Apply(Op::kGroupNormalizationBackward,
               {grad_output, input, mean, variance, options.scale},
               WithGroups(BackwardAttributes(options), groups), options.label);
}

Operand GraphBuilder::LocalResponseNormalization(
    Operand input, int64_t size,
    const LocalResponseNormalizationOptions& options) {
  return Apply(Op::kLocalResponseNormalization, {input},
               LocalResponseAttributes(size, options), options.label)[0];
}

Operand GraphBuilder::LocalResponseNormalizationBackward(
    Operand grad_output, Operand input, int64_t size,
    const LocalResponseNormalizationOptions& options) {
  return Apply(Op::kLocalResponseNormalizationBackward, {grad_output, input},
               LocalResponseAttributes(size, options), options.label)[0];
}

Operand GraphBuilder::ReluBackward(Operand grad_output, Operand output,
                                   const OperatorOptions& options) {
  return Apply(Op::kReluBackward, {grad_output, output}, {}, options.label)[0];
}

Operand GraphBuilder::Range(Dim start, Dim count, int64_t step,
                            const OperatorOptions& options) {
  Attributes attributes = {{"step", step}};
  attributes.SetSize("start", std::move(start));
  attributes.SetSize("count", std::move(count));
  return Apply(Op::kRange, {}, std::move(attributes), options.label)[0];
}

}  // namespace weldnn
