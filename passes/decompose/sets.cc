#include "passes/decompose/sets.h"

#include <algorithm>

#include "passes/decompose/movement.h"
#include "passes/decompose/recompute.h"
#include "passes/decompose/reduction.h"

namespace weldnn::decompose {
namespace {

// A longer set does not stay in a core's cache from one sweep to the next.
constexpr int64_t kLongSet = 1 << 18;
// With fewer elements of a channel in a run, vectors go across channels.
constexpr int64_t kShortRun = 8;
// What the first level of cache holds.
constexpr int64_t kChunkElements = 1 << 13;
// With fewer rows the chunks' sums are a large part of the traffic. With more,
// a column's rounding errors add up.
constexpr int64_t kMinChunkRows = 32;
constexpr int64_t kMaxChunkRows = 512;

// The axes of a cut band that a chunk's sum goes over.
std::vector<int> WithinChunks() { return {2, 4}; }

Term Plus(const std::optional<Term>& total, Term part) {
  return total ? *total + part : part;
}

}  // namespace

Sets::Sets(const Call& call, Form form)
    : axis_(call.axis()),
      has_samples_(call.attributes.Has("groups")),
      open_shape_(call.stored(0).shape()) {
  samples_ = has_samples_ ? open_shape_[0] : 1;
  channels_ = open_shape_[axis_].number();
  const auto channel_axis = open_shape_.begin() + axis_;
  row_axes_.assign(open_shape_.begin() + (has_samples_ ? 1 : 0), channel_axis);
  run_ = Product(Dims(channel_axis + 1, open_shape_.end()));
  groups_ = has_samples_ ? call.attributes.Int("groups") : channels_;

  // Vectors that go across channels must not stop at the end of each group.
  const int64_t most_rows = channels_each() > 1 ? 1 : 2 * WantedChunkRows();
  by_channel_ = form == Form::kByChannel || Hint(size()) > kLongSet ||
                (Hint(run_) < kShortRun && Hint(rows()) > most_rows);
  if (is_split()) {
    open_shape_[axis_] = channels_each();
    open_shape_.insert(open_shape_.begin() + axis_, groups_);
  }
}

Term Sets::ToChannels(Term per_set) const {
  if (channels_each() == 1) return per_set;
  // A copy can be stored, where a view would have each lane look for its group.
  return Apply(prim::Opcode::kCopy, Stretch(per_set, {samples_, channels_}));
}

Term Sets::SumToSets(Term per_channel) const {
  return AsSets(
      Sum(per_channel.Reshape({samples_, groups_, channels_each()}), {2}));
}

Term Sets::SpreadChannels(Term per_channel) const {
  if (is_split()) {
    return per_channel.Reshape({groups_, channels_each()})
        .BroadcastAlong({axis_, axis_ + 1}, open_shape_);
  }
  return per_channel.rank() == 1
             ? per_channel.BroadcastAlong({axis_}, open_shape_)
             : per_channel.BroadcastAlong({0, axis_}, open_shape_);
}

Term Sets::Spread(Term per_set, std::optional<Term> scale) const {
  if (is_split()) {
    // A product for each channel would need a kernel between the sweeps.
    const Term spread = per_set.BroadcastAlong({0, axis_}, open_shape_);
    return scale ? spread * SpreadChannels(*scale) : spread;
  }
  const Term per_channel = ToChannels(per_set);
  return SpreadChannels(scale ? per_channel * *scale : per_channel);
}

std::vector<int> Sets::AxesWithinSets() const {
  std::vector<int> axes;
  for (int axis = has_samples_ ? 1 : 0; axis < std::ssize(open_shape_);
       ++axis) {
    if (axis != axis_) axes.push_back(axis);
  }
  return axes;
}

int64_t Sets::WantedChunkRows() const {
  const int64_t run = std::max<int64_t>(Hint(run_), 1);
  if (run >= kShortRun) return std::max<int64_t>(1, kChunkElements / run);
  return std::clamp(kChunkElements / (channels_ * run), kMinChunkRows,
                    kMaxChunkRows);
}

// One band if a height near the wanted one divides the rows. If none does, what
// is left over is a second band, of one chunk.
std::vector<Sets::Band> Sets::Bands() const {
  if (!rows().is_number()) return {BandOfWholeAxes()};
  const int64_t all = rows().number();
  const int64_t wanted = WantedChunkRows();
  if (all <= 2 * wanted) return {{0, 1, all}};
  for (int64_t distance = 0; distance <= wanted; ++distance) {
    for (const int64_t rows : {wanted + distance, wanted - distance / 2}) {
      if (all % rows == 0) return {{0, all / rows, rows}};
    }
  }
  const int64_t rest = all % wanted;
  return {{0, all / wanted, wanted}, {all - rest, 1, rest}};
}

// The only heights that are certain to divide open rows are those of their
// inner axes.
Sets::Band Sets::BandOfWholeAxes() const {
  const int64_t wanted = WantedChunkRows();
  Dims outer = row_axes_;
  Dim rows = 1;
  while (!outer.empty() && (Hint(rows) < std::min(wanted, kMinChunkRows) ||
                            Hint(rows * outer.back()) <= 2 * wanted)) {
    rows *= outer.back();
    outer.pop_back();
  }
  return {0, Product(outer), rows};
}

Term Sets::Cut(Term x, const Band& band) const {
  return Recompute(x, [&](Term source) {
    return source.Reshape({samples_, rows(), channels_, run_})
        .Slice(1, band.first, band.chunks * band.rows)
        .Reshape({samples_, band.chunks, band.rows, channels_, run_});
  });
}

Sets::Moments Sets::Measure(Term x) const {
  if (!by_channel_) {
    const Term mean = AsSets(Mean(Open(x), AxesWithinSets()));
    const Term centred = Open(x) - Spread(mean);
    return {mean, AsSets(Mean(centred * centred, AxesWithinSets()))};
  }
  // Each is [samples, chunks, groups, channels of a group].
  struct Chunks {
    Dim size;
    Term mean;
    Term squares;  // About that mean.
  };
  std::vector<Chunks> bands;
  for (const Band& band : Bands()) {
    const Term cut = Cut(x, band);
    const Term mean = Mean(cut, WithinChunks());
    const Term centred = cut - mean;
    const Dims shape = {samples_, band.chunks, groups_, channels_each()};
    bands.push_back({band.rows * run_, mean.Reshape(shape),
                     Sum(centred * centred, WithinChunks()).Reshape(shape)});
  }
  // Chan's formula: to the squares within chunks come those between them.
  std::optional<Term> total;
  for (const Chunks& chunks : bands) {
    total = Plus(total, Sum(chunks.mean, {1, 3}) * x.Size(chunks.size));
  }
  const Term mean = *total / x.Size(size());
  std::optional<Term> squares;
  for (const Chunks& chunks : bands) {
    const Term shift = chunks.mean - mean;
    squares =
        Plus(squares,
             Sum(shift * shift * x.Size(chunks.size) + chunks.squares, {1, 3}));
  }
  return {AsSets(mean), AsSets(*squares / x.Size(size()))};
}

Sets::Sums Sets::SumChannels(Term dy, Term x, Term mean) const {
  const Dims result = {samples_, channels_};
  if (!by_channel_) {
    return {Sum(dy, AxesWithinSets()).Reshape(result),
            Sum(dy * (x - Spread(mean)), AxesWithinSets()).Reshape(result)};
  }
  std::optional<Term> plain;
  std::optional<Term> centred;
  for (const Band& band : Bands()) {
    const Term cut = Cut(dy, band);
    const Term centre = ToChannels(mean).BroadcastAlong({0, 3}, cut.shape());
    const Sums chunks = {Sum(cut, WithinChunks()),
                         Sum(cut * (Cut(x, band) - centre), WithinChunks())};
    plain = Plus(plain, Sum(chunks.plain, {1}));
    centred = Plus(centred, Sum(chunks.centred, {1}));
  }
  return {plain->Reshape(result), centred->Reshape(result)};
}

}  // namespace weldnn::decompose
