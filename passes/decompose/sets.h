// The sets of elements that a batch or group norm takes statistics of, and the
// form in which summing over them takes the fewest passes over memory.
//
// A set is a run of neighbouring channels in one sample. To batch norm the
// whole tensor is one sample, and each channel a run of its own. A value for
// each set is [samples, groups], and one for each channel is [channels] or
// [samples, channels].
//
// Sets are summed whole where they can be: all sweeps over one then share a
// kernel, which finds it in cache. A set that is too long for that, or whose
// elements lie far apart as they do when channels are last, is summed by
// channel instead: one pass sums each channel over chunks of rows, those sums
// are combined, and a second pass applies a few coefficients for each channel.

#ifndef WELDNN_PASSES_DECOMPOSE_SETS_H_
#define WELDNN_PASSES_DECOMPOSE_SETS_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "passes/decompose/call.h"

namespace weldnn::decompose {

class Sets {
 public:
  enum class Form : uint8_t { kBest, kByChannel };

  // Of the call's first operand.
  Sets(const Call& call, Form form);

  // In a set.
  int64_t channels_each() const { return channels_ / groups_; }
  Dim size() const { return rows() * channels_each() * run_; }

  Term AsSets(Term values) const { return values.Reshape({samples_, groups_}); }
  // Each channel gets its set's value, or each set the sum of its channels'.
  Term ToChannels(Term per_set) const;
  Term SumToSets(Term per_channel) const;

  // The shape to work on single elements in, and small values spread over it.
  // `scale` is [channels].
  Term Open(Term x) const { return x.Reshape(open_shape_); }
  Term SpreadChannels(Term per_channel) const;
  Term Spread(Term per_set, std::optional<Term> scale = std::nullopt) const;

  struct Moments {
    Term mean;
    Term variance;
  };
  Moments Measure(Term x) const;

  struct Sums {
    Term plain;    // Of dy.
    Term centred;  // Of dy·(x − mean).
  };
  // For each sample's channels. Sets of several must be summed by channel.
  Sums SumChannels(Term dy, Term x, Term mean) const;

 private:
  // Chunks of equal height, from the row `first` on.
  struct Band {
    int64_t first;
    Dim chunks;
    Dim rows;
  };

  Dim rows() const { return Product(row_axes_); }
  int64_t WantedChunkRows() const;
  std::vector<Band> Bands() const;
  Band BandOfWholeAxes() const;
  // To [samples, chunks, rows, channels, run].
  Term Cut(Term x, const Band& band) const;

  // Whether the open shape has an axis for groups and one for their channels.
  bool is_split() const { return !by_channel_ && channels_each() > 1; }
  std::vector<int> AxesWithinSets() const;

  int axis_;
  bool has_samples_;
  // The tensor is [samples, rows, channels, run].
  Dim samples_;
  Dims row_axes_;
  int64_t channels_;
  Dim run_;
  int64_t groups_;
  bool by_channel_;
  Dims open_shape_;
};

}  // namespace weldnn::decompose

#endif  // WELDNN_PASSES_DECOMPOSE_SETS_H_
