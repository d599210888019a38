#include "passes/decompose/set_normalization.h"

#include <optional>

#include "graph/prim/views.h"
#include "passes/decompose/normalization.h"
#include "passes/decompose/reduction.h"
#include "passes/decompose/sets.h"

namespace weldnn::decompose {
namespace {

// Gives as many of `terms` as the call has results, in their shapes.
std::vector<Term> Results(const Call& call, const std::vector<Term>& terms) {
  std::vector<Term> results;
  for (const ValueType& type : call.results) {
    results.push_back(terms[results.size()].Reshape(type.shape));
  }
  return results;
}

// Summing whole sets pays when the input's gradient depends on the sums, and
// works when they are the channels' sums too.
Sets::Form BackwardForm(const Call& call) {
  const Attributes& options = call.attributes;
  const bool shares_sets =
      options.Has("groups") &&
      options.Int("groups") < call.stored(0).shape()[call.axis()].number();
  return shares_sets || options.Bool("useGlobalStats") ? Sets::Form::kByChannel
                                                       : Sets::Form::kBest;
}

// Whether a channel-first image is a channel-last one seen through a transpose,
// as the results of convs and pools are. It looks only a few nodes back.
bool IsTransposedImage(Term x, int depth = 0) {
  constexpr int kMaxDepth = 6;
  const prim::Node& node = x.node();
  if (const auto* view = node.As<prim::View>())
    return AxisOrder(*view, x.shape()) == prim::Permutation{0, 3, 1, 2};
  if (depth == kMaxDepth ||
      !node.Is<prim::Elementwise, prim::Concat, prim::Gather, prim::Pad>())
    return false;
  return IsTransposedImage(x.Sibling(node.operands.front()), depth + 1) ||
         IsTransposedImage(x.Sibling(node.operands.back()), depth + 1);
}

// Sets are summed in ways that suit one layout, so no later pass can change it.
std::vector<Term> NormalizeChannelLast(const Call& call) {
  const prim::Permutation order = {0, 2, 3, 1};
  Attributes attributes = call.attributes;
  attributes.Set("axis", int64_t{3});
  Call moved{call.builder, attributes, call.operands, call.results};
  moved.operands[0] = call.stored(0).Transpose(order);
  moved.results[0].shape = moved.stored(0).shape();
  std::vector<Term> results = NormalizeSets(moved);
  results[0] = results[0].Transpose(prim::Inverse(order));
  return results;
}

}  // namespace

// The mean is subtracted first: x·a + b loses the digits that x shares with it.
std::vector<Term> NormalizeSets(const Call& call) {
  if (call.axis() == 1 && IsTransposedImage(call.stored(0)))
    return NormalizeChannelLast(call);
  const Term x = call.operand(0);
  const std::optional<Term> given_mean = call.option(3);
  const Sets sets(call,
                  given_mean ? Sets::Form::kByChannel : Sets::Form::kBest);
  const auto [mean, variance] =
      given_mean ? Sets::Moments{*given_mean, call.operand(4)}
                 : sets.Measure(x);
  const Term centred = sets.Open(x) - sets.Spread(mean);
  Term y = centred * sets.Spread(1 / Deviation(variance, call), call.option(1));
  if (const std::optional<Term> bias = call.option(2)) {
    y = y + sets.SpreadChannels(*bias);
  }
  return Results(call, {y, mean, variance});
}

std::vector<Term> NormalizeSetsBackward(const Call& call) {
  const Sets sets(call, BackwardForm(call));
  const Term dy = call.operand(0);
  const Term x = call.operand(1).Conform(dy.shape());
  const Term mean = sets.AsSets(call.operand(2));
  const Term r = 1 / Deviation(sets.AsSets(call.operand(3)), call);
  const std::optional<Term> scale = call.option(4);

  // Each sample's part of the weights' gradients.
  const Sets::Sums sums = sets.SumChannels(dy, x, mean);
  const Term grad_scale =
      call.option(5).value_or(sums.centred * sets.ToChannels(r));
  const Term grad_bias = call.option(6).value_or(sums.plain);
  const bool wants_data = call.attributes.String("propagation") != "weights";

  std::vector<Term> gradients;
  if (wants_data && call.attributes.Bool("useGlobalStats")) {
    gradients.push_back(dy * sets.Spread(r, scale));
  } else if (wants_data) {
    // A scale that a whole set shares is applied last, together with r.
    const bool scales_first = scale && sets.channels_each() > 1;
    const auto average = [&](Term per_channel) {
      const Term sum =
          sets.SumToSets(scales_first ? per_channel * *scale : per_channel);
      return sum / sum.Size(sets.size());
    };
    const Term level = average(grad_bias);
    const Term slope = Apply(prim::Opcode::kNeg, average(grad_scale) * r);
    const Term dh = scales_first ? dy * sets.SpreadChannels(*scale) : dy;
    const Term flat = dh - sets.Spread(level);
    const Term centred = x - sets.Spread(mean);
    gradients.push_back((flat + centred * sets.Spread(slope)) *
                        sets.Spread(r, scales_first ? std::nullopt : scale));
  }
  if (gradients.size() < call.results.size()) {
    gradients.insert(gradients.end(),
                     {Sum(grad_scale, {0}), Sum(grad_bias, {0})});
  }
  return Results(call, gradients);
}

}  // namespace weldnn::decompose
