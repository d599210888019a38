#include "codegen/kernels/window/runs.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/arithmetic.h"
#include "codegen/evaluation/elementwise.h"
#include "codegen/evaluation/probe.h"
#include "graph/prim/windows.h"

namespace weldnn::codegen::window {
namespace {

// The most pixels by which a vector hangs over a line with code of its own.
constexpr int64_t kMaxOverhang = 3;

}  // namespace

Runs::Runs(Evaluator& evaluator)
    : evaluator_(evaluator),
      indexer_(evaluator.indexer()),
      node_(evaluator.graph()[AnchorOf(evaluator.graph())]),
      pool_(node_.As<prim::Pool>()),
      window_(WindowOf(node_)),
      input_(evaluator.graph()[node_.operands[0]].shape()),
      planar_(ReadsPlanes(evaluator.graph(), node_, evaluator.lanes())),
      groups_(pool_ != nullptr ? input_[3].number()
                               : node_.As<prim::Conv>()->groups),
      group_inputs_(input_[3].number() / groups_),
      group_outputs_(node_.shape()[3].number() / groups_) {}

bool Runs::IsWide() const {
  return window_[1].max_taps() > prim::kMaxUnrolledTaps;
}
bool Runs::StaysInside() const {
  const prim::WindowAxis& window = window_[1];
  return window.first() >= 0 &&
         IsAtMost(window.first() + ReachOf(window, node_.shape()[2]),
                  input_[2]);
}

bool Runs::IsOpen() const {
  return !node_.shape()[2].is_number() || !input_[2].is_number();
}

Placed Runs::Place(int axis, const Index& result) {
  const prim::WindowAxis& window = window_[axis - 1];
  const auto [q, number] = indexer_.DivMod(result, window.phase_count());
  const Phase phase(indexer_, window, number);
  return {phase, q, phase.FirstTapFrom(q, 0),
          phase.EndTapBefore(q, input_[axis])};
}

void Runs::EmitPixels(const Line& line, const Index& from, const Index& to) {
  indexer_.For(from, to, [&](const Index& result) {
    const Placed x = Place(2, result);
    Sum(line, {result},
        [&](const Index& tap_y, const Channels& channel, const Values& sums) {
          return indexer_.For(
              x.begin, x.end, sums, [&](const Index& tap, const Values& sum) {
                return Values{
                    Tap(line, tap_y, x.phase.FilterTap(tap),
                        x.phase.Source(x.q, tap).Within(0, input_[2] - 1),
                        channel, sum[0])};
              });
        });
  });
}

// A wide window goes through its taps a few at a time: as many as leave their
// weights in registers.
void Runs::EmitRun(const Line& line, const std::vector<Index>& xs) {
  const int64_t all = window_[1].max_taps();
  const int64_t most = std::min<int64_t>(
      kMaxRun, evaluator_.emitter().target().vector_registers - kMaxRun - 2);
  const int64_t each = IsWide() ? most : all;
  Sum(line, xs, [&](const Index& tap_y, const Channels& channel, Values sums) {
    sums = indexer_.For(
        0, all / each, sums, [&](const Index& i, const Values& running) {
          return AddTaps({line, tap_y, channel, i * each}, xs, each, running);
        });
    return AddTaps({line, tap_y, channel, all - all % each}, xs, all % each,
                   sums);
  });
}

Values Runs::AddTaps(Source source, const std::vector<Index>& xs, int64_t count,
                     Values sums) {
  const Phase phase(indexer_, window_[1], 0);
  // In the order of the input, so that each vector is loaded, used and done.
  std::vector<RunTap> taps;
  for (size_t i = 0; i < xs.size(); ++i) {
    for (int64_t tap = 0; tap < count; ++tap) {
      const Index x = phase.Source(xs[i], source.first_tap + tap);
      if (!IsAtMost(x.high(), -1) && !IsAtLeast(x.low(), input_[2]))
        taps.push_back({x, i, tap});
    }
  }
  std::ranges::sort(taps);
  for (auto first = taps.begin(); first != taps.end();) {
    const auto end =
        std::ranges::upper_bound(taps, first->source, {}, &RunTap::source);
    source.taps = {&*first, static_cast<size_t>(end - first)};
    sums = AddSource(source, sums);
    first = end;
  }
  return sums;
}

// Reads the vector at `x`, and leaves out the lanes that are not `inside`.
Values Runs::AddAt(const Source& source, const Index& x, Values sums,
                   std::optional<Value> inside) {
  for (const RunTap& tap : source.taps) {
    Value& sum = sums[tap.vector];
    const Value added = Tap(source.line, source.tap_y,
                            source.first_tap + tap.tap, x, source.channel, sum);
    sum = inside ? Select(*inside, added, sum) : added;
  }
  return sums;
}

// Reads the lanes of `x` that lie in [0, extent), from `origin` on.
Values Runs::AddClamped(const Source& source, const Dim& origin, const Index& x,
                        const Dim& extent, const Values& sums) {
  return AddAt(source, origin + indexer_.Clamp(x, 0, extent - 1), sums,
               indexer_.EmitLanes(x, Scalar::kU32) <
                   indexer_.EmitLanes(extent, Scalar::kU32));
}

Values Runs::AddSource(const Source& source, const Values& sums) {
  const Index& x = source.taps[0].source;
  if (x.IsInside(input_[2]) || StaysInside())
    return AddAt(source, x.Within(0, input_[2] - 1), sums);
  if (!IsOpen()) return AddClamped(source, 0, x, input_[2], sums);
  // Ahead of the branch, so that later taps find them.
  for (const RunTap& tap : source.taps) {
    if (pool_ == nullptr)
      Weight(source.line, source.tap_y, tap.tap, source.channel);
  }
  return evaluator_.emitter().If(
      BitCast(indexer_.Emit(x), Scalar::kU64) <
          BitCast(indexer_.Emit(input_[2] - Span()), Scalar::kU64),
      [&] { return AddAt(source, x.Within(0, input_[2] - 1), sums); },
      [&] { return planar_ ? AddOverhanging(source, sums) : sums; });
}

// A vector of pixels that hangs over one end of an open line. If it can do so
// in only a few ways, each gets a shuffle of its own.
Values Runs::AddOverhanging(const Source& source, const Values& sums) {
  const Index& x = source.taps[0].source;
  if (!(x + kMaxOverhang).IsInside(input_[2] + 2 * kMaxOverhang))
    return AddClamped(source, 0, x, input_[2], sums);
  // Where the nearest vector that is inside starts, and how far off `x` is.
  std::vector<std::pair<Dim, int64_t>> ways;
  for (int64_t by = 1; by <= kMaxOverhang; ++by) {
    if (!IsAtLeast(x.low(), 1 - by)) ways.emplace_back(0, -by);
    if (!IsAtMost(x.high(), input_[2] - 2 + by))
      ways.emplace_back(input_[2] - 1 - Span(), by);
  }
  Values result = sums;
  for (const std::pair<Dim, int64_t>& way : ways) {
    const auto add = [&] {
      return AddClamped(source, way.first, Index({}, way.second, x.offsets()),
                        Span() + 1, result);
    };
    result = ways.size() == 1
                 ? add()
                 : evaluator_.emitter().If(
                       Equal(indexer_.Emit(x),
                             indexer_.Emit(way.first + way.second)),
                       add, [&] { return result; });
  }
  return result;
}

// Computes and stores the pixels `xs`, in the line's plane or in all
// channels.
void Runs::Sum(const Line& line, const std::vector<Index>& xs,
               RowOfTaps add_row) {
  const int64_t channels = planar_ ? 1 : node_.shape()[3].number();
  const int lanes =
      static_cast<int>(std::min<int64_t>(evaluator_.lanes(), channels));
  const Value identity =
      EmitIdentity(evaluator_.emitter(), CombineOf(node_), node_.type.data_type,
                   lanes * xs[0].lanes());
  indexer_.For(0, CeilDiv(channels, lanes), [&](const Index& v) {
    // A last vector steps back by whole groups.
    const int64_t unit = std::gcd<int64_t>(lanes, group_outputs_);
    const Index channel =
        line.plane +
        indexer_.Min(v * (lanes / unit), (channels - lanes) / unit) * unit +
        Index::Lanes(lanes);
    const Index first_input =
        indexer_.Div(channel, group_outputs_) * group_inputs_;
    PrefetchNextRun(line, xs, v);
    const Values sums = indexer_.For(
        line.y.begin, line.y.end, Values(xs.size(), identity),
        [&](const Index& tap_y, const Values& running) {
          return indexer_.For(
              0, group_inputs_, running,
              [&](const Index& i, const Values& partial) {
                return add_row(tap_y, {channel, first_input + i, i}, partial);
              });
        });
    evaluator_.Unroll(xs.size(), [&](size_t i) {
      evaluator_.StoreOutputs(
          {line.image, line.y.phase.Result(line.y.q), xs[i], channel}, sums[i]);
    });
  });
}

// A run crosses the channels of its pixels in strides that the hardware does
// not follow. So its turn `v` asks for the vth part of what the next run
// adds.
void Runs::PrefetchNextRun(const Line& line, const std::vector<Index>& xs,
                           const Index& v) {
  const Target& target = evaluator_.emitter().target();
  if (planar_ || xs.size() == 1 || group_inputs_ != group_outputs_ ||
      input_[3].number() < target.lanes ||
      Hint(4 * Product(input_)) < target.l2_bytes)
    return;
  const auto fetch = [&](const Access& access, int64_t pixels) {
    const int64_t part = pixels * target.lanes;
    for (int64_t offset = 0; offset < part; offset += kLine)
      access.memory->Prefetch(access.offset + pixels * input_[3] + v * part +
                              offset);
  };
  const int64_t taps = window_[0].max_taps();
  for (int64_t tap = std::max<int64_t>(0, taps - window_[0].stride); tap < taps;
       ++tap) {
    std::vector<Access> loads;
    Probe(evaluator_, node_.operands[0],
          Inside({line.image, line.y.phase.Source(line.y.q, tap),
                  xs[0] * window_[1].stride, 0},
                 input_),
          loads);
    if (loads.size() == 1 && loads[0].kind == Access::Kind::kLoad)
      fetch(loads[0], std::ssize(xs) * window_[1].stride);
  }
  fetch(ProbeOutputs(evaluator_,
                     {line.image, line.y.phase.Result(line.y.q), xs[0], 0})[0],
        std::ssize(xs));
}

Value Runs::Weight(const Line& line, const Index& tap_y, const Index& filter_x,
                   const Channels& channel) {
  return evaluator_.Evaluate(node_.operands[1],
                             {line.y.phase.FilterTap(tap_y), filter_x,
                              channel.in_group, channel.output});
}

Value Runs::Tap(const Line& line, const Index& tap_y, const Index& filter_x,
                const Index& x, const Channels& channel, Value sum) {
  const Position source = {
      line.image, line.y.phase.Source(line.y.q, tap_y).Within(0, input_[1] - 1),
      x, channel.input};
  if (pool_ != nullptr)
    return evaluator_.Combine(pool_->combine, sum, node_.operands[0], source);
  const Value weight = Weight(line, tap_y, filter_x, channel);
  const Value value = evaluator_.Evaluate(node_.operands[0], source);
  if (IsFloat(sum.scalar())) return Fma(value, weight, sum);
  return sum + Convert(value, Scalar::kI32) * Convert(weight, Scalar::kI32);
}

}  // namespace weldnn::codegen::window
