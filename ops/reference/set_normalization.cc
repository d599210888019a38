// Batch and group normalization, whose statistics each belong to a set of
// elements: a channel, or one sample's run of channels.

#include <cmath>
#include <cstdint>
#include <vector>

#include "base/strides.h"
#include "ops/reference/elements.h"
#include "ops/reference/families.h"

namespace weldnn::reference {
namespace {

using Reals = std::vector<double>;

// Tells an element's channel and set from its row-major number.
class Sets {
 public:
  explicit Sets(const Call& call) {
    const Shape& shape = call.operand(0).type.shape;
    const int64_t axis = call.attributes.Int("axis");
    const bool has_groups = call.attributes.Has("groups");
    elements_ = ElementCount(shape);
    stride_ = RowMajorStrides(shape)[axis];
    channels_ = shape[axis];
    samples_ = has_groups ? shape[0] : 1;
    groups_ = has_groups ? call.attributes.Int("groups") : channels_;
  }

  int64_t elements() const { return elements_; }
  int64_t channels() const { return channels_; }
  int64_t count() const { return samples_ * groups_; }
  int64_t size() const { return elements_ / count(); }

  int64_t ChannelOf(int64_t i) const { return i / stride_ % channels_; }
  int64_t SetOf(int64_t i) const {
    return i / (elements_ / samples_) * groups_ +
           ChannelOf(i) / (channels_ / groups_);
  }

  using Summand = absl::FunctionRef<double(int64_t)>;
  Reals SumChannels(Summand summand) const {
    Reals sums(channels_);
    for (int64_t i = 0; i < elements_; ++i) sums[ChannelOf(i)] += summand(i);
    return sums;
  }
  Reals SumSets(Summand summand) const {
    Reals sums(count());
    for (int64_t i = 0; i < elements_; ++i) sums[SetOf(i)] += summand(i);
    return sums;
  }
  Reals AverageSets(Summand summand) const {
    Reals means = SumSets(summand);
    for (double& mean : means) mean /= static_cast<double>(size());
    return means;
  }

 private:
  int64_t elements_;
  int64_t stride_;
  int64_t channels_;
  int64_t samples_;
  int64_t groups_;
};

// Null also for an index that only another operator of the family has.
const Tensor* Option(const Call& call, size_t index) {
  return index < call.operands.size() ? call.operands[index] : nullptr;
}

Reals OptionOr(const Call& call, size_t index, const Reals& absent) {
  const Tensor* option = Option(call, index);
  return option == nullptr ? absent : ToDoubles(*option);
}

Reals InverseDeviations(const Call& call, Reals variances) {
  for (double& value : variances) {
    value = 1 / std::sqrt(value + call.attributes.Float("epsilon"));
  }
  return variances;
}

void Assign(Tensor& tensor, const Reals& values) {
  for (int64_t i = 0; i < std::ssize(values); ++i) tensor.Set(i, values[i]);
}

}  // namespace

void NormalizeSets(const Call& call) {
  const Sets sets(call);
  const Reals x = ToDoubles(call.operand(0));
  const Reals scale = OptionOr(call, 1, Reals(sets.channels(), 1));
  const Reals bias = OptionOr(call, 2, Reals(sets.channels(), 0));
  const Reals mean =
      OptionOr(call, 3, sets.AverageSets([&](int64_t i) { return x[i]; }));
  const auto centred = [&](int64_t i) { return x[i] - mean[sets.SetOf(i)]; };
  const auto square = [&](int64_t i) { return centred(i) * centred(i); };
  const Reals variance = OptionOr(call, 4, sets.AverageSets(square));
  const Reals r = InverseDeviations(call, variance);

  for (int64_t i = 0; i < sets.elements(); ++i) {
    const int64_t c = sets.ChannelOf(i);
    call.result().Set(i, scale[c] * centred(i) * r[sets.SetOf(i)] + bias[c]);
  }
  if (call.results.size() == 1) return;
  Assign(call.results[1], mean);
  Assign(call.results[2], variance);
}

void NormalizeSetsBackward(const Call& call) {
  const Sets sets(call);
  const Reals dy = ToDoubles(call.operand(0));
  const Reals x = ToDoubles(call.operand(1));
  const Reals mean = ToDoubles(call.operand(2));
  const Reals r = InverseDeviations(call, ToDoubles(call.operand(3)));
  const Reals scale = OptionOr(call, 4, Reals(sets.channels(), 1));
  const auto h = [&](int64_t i) {
    return (x[i] - mean[sets.SetOf(i)]) * r[sets.SetOf(i)];
  };

  const std::string& propagation = call.attributes.String("propagation");
  if (propagation != "data") {
    Assign(call.results[call.results.size() - 2],
           sets.SumChannels([&](int64_t i) { return dy[i] * h(i); }));
    Assign(call.results.back(),
           sets.SumChannels([&](int64_t i) { return dy[i]; }));
  }
  if (propagation == "weights") return;

  // A sum that is given is a batch norm's, where a set is a channel.
  const auto sum_or_given = [&](size_t index, Sets::Summand summand) {
    if (Option(call, index) == nullptr) return sets.SumSets(summand);
    Reals sums = ToDoubles(call.operand(static_cast<int>(index)));
    for (int64_t c = 0; c < sets.channels(); ++c) sums[c] *= scale[c];
    return sums;
  };
  const auto dh = [&](int64_t i) { return scale[sets.ChannelOf(i)] * dy[i]; };
  const Reals slope = sum_or_given(5, [&](int64_t i) { return dh(i) * h(i); });
  const Reals level = sum_or_given(6, dh);
  const bool is_global = call.attributes.Bool("useGlobalStats");
  const auto size = static_cast<double>(sets.size());
  for (int64_t i = 0; i < sets.elements(); ++i) {
    const int64_t set = sets.SetOf(i);
    const double through_statistics =
        is_global ? 0 : (level[set] + h(i) * slope[set]) / size;
    call.result().Set(i, r[set] * (dh(i) - through_statistics));
  }
}

}  // namespace weldnn::reference
