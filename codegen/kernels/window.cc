// Pools, and convolutions in which channels do not mix, or only in small
// groups.
//
// The lanes are channels, or in a channel-first image neighbouring pixels. A
// run of vectors along a line is computed together and shares its loads.
// Padding is never stored: the code just leaves out the taps in it. In a line
// of fixed width, the runs on the borders have their own code for that. In an
// open one, all runs of a length share theirs, and test the few loads at its
// ends.

#include <algorithm>
#include <array>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "absl/types/span.h"
#include "base/arithmetic.h"
#include "base/dim.h"
#include "codegen/evaluation/elementwise.h"
#include "codegen/evaluation/probe.h"
#include "codegen/kernels/kernels.h"
#include "codegen/kernels/sliding.h"
#include "graph/prim/windows.h"

namespace weldnn::codegen {
namespace {

// Eight accumulators keep two FMA units of latency four busy.
constexpr int64_t kMaxRun = 8;
// Beyond these, unrolling costs more to compile than it saves.

constexpr int64_t kMaxBorderRuns = 2;
constexpr int64_t kMaxOverhang = 3;
// A few long lines, as of a signal, are cut into segments for the threads.
constexpr int64_t kLongLine = 256;

// Of the runs that cut a line of `vectors` most evenly.
int64_t RunLength(int64_t vectors) {
  return CeilDiv(vectors, CeilDiv(vectors, kMaxRun));
}

class WindowEmitter {
 public:
  explicit WindowEmitter(Evaluator& evaluator)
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

  void Emit() {
    const Dims& shape = node_.shape();
    Dims units = {shape[0], planar_ ? shape[3] : 1, shape[1]};
    const int64_t tasks = Hint(evaluator_.schedule().tasks);
    if (Hint(Product(units)) < tasks && Hint(shape[2]) >= kLongLine)
      segments_ = tasks;
    units.push_back(segments_);
    const auto [begin, end] = evaluator_.Share(Product(units));
    indexer_.For(begin, end, [&](const Index& number) {
      const Position at = indexer_.Locate(number, units);
      EmitLine({at[0], at[1], Place(1, at[2]), at[3]});
    });
  }

 private:
  // A window along one axis, with the taps [begin, end) that lie in the input.
  struct Placed {
    Phase phase;
    Index q;
    Index begin;
    Index end;
  };
  struct Line {
    Index image;
    Index plane;
    Placed y;
    Index segment;
  };
  // An input of each of the channels in a vector's lanes.
  struct Channels {
    Index output;
    Index input;
    Index in_group;
  };
  // A tap along the line of the window of one of a run's vectors.
  struct RunTap {
    Index source;
    size_t vector;
    int64_t tap;

    friend auto operator<=>(const RunTap&, const RunTap&) = default;
  };

  // Adds the taps of one of the window's rows to the sums.
  using RowOfTaps = absl::FunctionRef<Values(
      const Index& tap_y, const Channels& channel, Values sums)>;

  Placed Place(int axis, const Index& result) {
    const prim::WindowAxis& window = window_[axis - 1];
    const auto [q, number] = indexer_.DivMod(result, window.phase_count());
    const Phase phase(indexer_, window, number);
    return {phase, q, phase.FirstTapFrom(q, 0),
            phase.EndTapBefore(q, input_[axis])};
  }

  // How many pixels a vector holds.
  int64_t Step() const { return planar_ ? evaluator_.lanes() : 1; }
  // From the first pixel that a vector's tap reads to the last.
  int64_t Span() const { return (Step() - 1) * window_[1].stride; }

  void EmitLine(const Line& line) {
    const prim::WindowAxis& window = window_[1];
    const Dim& width = node_.shape()[2];
    if (window.phase_count() > 1 || (IsWide() && !StaysInside())) {
      const auto [begin, end] = SegmentOf(line, 0, width);
      return EmitPixels(line, begin, end);
    }
    if (IsOpen()) return EmitOpenLine(line, width);
    EmitFixedLine(line, width.number());
  }

  // The line's share of [begin, end).
  std::pair<Index, Index> SegmentOf(const Line& line, const Dim& begin,
                                    const Dim& end) {
    if (segments_ == 1) return {begin, end};
    const auto bound = [&](const Index& segment) {
      return (indexer_.Div(segment * (end - begin), segments_) + begin)
          .Within(begin, end);
    };
    return {bound(line.segment), bound(line.segment + 1)};
  }

  void InLastSegment(const Line& line, absl::FunctionRef<void()> emit) {
    indexer_.IfLess(segments_ - 2, line.segment, emit);
  }

  bool IsWide() const { return window_[1].max_taps() > prim::kMaxUnrolledTaps; }
  bool StaysInside() const {
    const prim::WindowAxis& window = window_[1];
    return window.first() >= 0 &&
           IsAtMost((node_.shape()[2] - 1) * window.stride + window.first() +
                        window.reach(),
                    input_[2]);
  }

  bool IsOpen() const {
    return !node_.shape()[2].is_number() || !input_[2].is_number();
  }

  // Runs on the borders are emitted one by one, and the others share a loop.
  void EmitFixedLine(const Line& line, int64_t width) {
    const prim::WindowAxis& window = window_[1];
    const int64_t step = Step();
    const int64_t run = step * RunLength(CeilDiv(width, step));
    const int64_t first_inside = CeilDiv(-window.first(), window.stride);
    const int64_t last_inside = FloorDiv(
        input_[2].number() - window.reach() - window.first(), window.stride);
    const int64_t first_run =
        std::clamp<int64_t>(CeilDiv(first_inside, run), 0, CeilDiv(width, run));
    const int64_t end_run =
        std::max(first_run, FloorDiv(std::min(width, last_inside + 1), run));

    // A last vector overlaps the one before it.
    const auto emit_run = [&](const Index& first, int64_t count) {
      std::vector<Index> xs;
      for (int64_t x = 0; x < count; x += step)
        xs.push_back(indexer_.Min(first + x, width - step) +
                     Index::Lanes(step));
      EmitRun(line, xs);
    };
    const auto border = [&](int64_t from, int64_t to) {
      if (to - from > kMaxBorderRuns * run) return EmitPixels(line, from, to);
      for (int64_t x = from; x < to; x += run)
        emit_run(x, std::min(run, to - x));
    };
    const auto [begin, end] = SegmentOf(line, first_run, end_run);
    indexer_.IfLess(line.segment, 1,
                    [&] { border(0, std::min(width, first_run * run)); });
    indexer_.For(begin, end, [&](const Index& i) { emit_run(i * run, run); });
    InLastSegment(line, [&] { border(end_run * run, width); });
  }

  // Long runs, then short ones, then single vectors. Each kind leaves what one
  // of the next can do, and steps back where it would pass the line's end.
  void EmitOpenLine(const Line& line, const Dim& width) {
    const int64_t step = Step();
    const int64_t suited =
        RunLength(std::max<int64_t>(1, Hint(CeilDiv(width, step))));
    const std::array<int64_t, 4> lengths = {
        suited > kMaxRun / 2 ? suited : kMaxRun,
        suited > 1 && suited <= kMaxRun / 2 ? suited : 3, 1, 0};
    Emitter& emitter = evaluator_.emitter();
    Value done = emitter.Int(0);
    for (size_t kind = 0; lengths[kind] > 0; ++kind) {
      const int64_t run = lengths[kind] * step;
      if (IsAtMost(width, run - 1)) continue;
      const Value last = indexer_.Emit(width - run);
      const Value fits =
          indexer_.Emit(Min(width - run, input_[2] - 1 - Span())) >= 0;
      const Value left = indexer_.Emit(width - lengths[kind + 1] * step) - done;
      const Value runs = Select(fits, Max(left + (run - 1), 0) / run, 0);
      const auto bound = [&](const Index& segment) {
        return runs * indexer_.Emit(segment) / segments_;
      };
      emitter.For(
          bound(line.segment), bound(line.segment + 1), {},
          [&](Value i, const Values& none) {
            const Index first =
                indexer_.Of(Min(done + i * run, last), 0, width - run);
            std::vector<Index> xs;
            for (const Index& x : Index::Vectors(run, static_cast<int>(step)))
              xs.push_back(first + x);
            EmitRun(line, xs);
            return none;
          });
      done = done + runs * run;
    }
    // A plane may be narrower than a vector.
    if (!planar_) return;
    InLastSegment(line, [&] {
      EmitPixels(line, indexer_.Of(Min(done, indexer_.Emit(width)), 0, width),
                 width);
    });
  }

  // For any window: loops over the pixels and over their taps.
  void EmitPixels(const Line& line, const Index& from, const Index& to) {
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
  void EmitRun(const Line& line, const std::vector<Index>& xs) {
    const int64_t all = window_[1].max_taps();
    const int64_t most = std::min<int64_t>(
        kMaxRun, evaluator_.emitter().target().vector_registers - kMaxRun - 2);
    const int64_t each = IsWide() ? most : all;
    Sum(line, xs,
        [&](const Index& tap_y, const Channels& channel, Values sums) {
          sums = indexer_.For(0, all / each, sums,
                              [&](const Index& i, const Values& running) {
                                return AddTaps({line, tap_y, channel, i * each},
                                               xs, each, running);
                              });
          return AddTaps({line, tap_y, channel, all - all % each}, xs,
                         all % each, sums);
        });
  }

  // The taps of a run that read one vector of the input.
  struct Source {
    const Line& line;
    const Index& tap_y;
    const Channels& channel;
    Index first_tap;  // From which those count.
    absl::Span<const RunTap> taps;
  };

  Values AddTaps(Source source, const std::vector<Index>& xs, int64_t count,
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
  Values AddAt(const Source& source, const Index& x, Values sums,
               std::optional<Value> inside = std::nullopt) {
    for (const RunTap& tap : source.taps) {
      Value& sum = sums[tap.vector];
      const Value added =
          Tap(source.line, source.tap_y, source.first_tap + tap.tap, x,
              source.channel, sum);
      sum = inside ? Select(*inside, added, sum) : added;
    }
    return sums;
  }

  // Reads the lanes of `x` that lie in [0, extent), from `origin` on.
  Values AddClamped(const Source& source, const Dim& origin, const Index& x,
                    const Dim& extent, const Values& sums) {
    return AddAt(source, origin + indexer_.Clamp(x, 0, extent - 1), sums,
                 indexer_.EmitLanes(x, Scalar::kU32) <
                     indexer_.EmitLanes(extent, Scalar::kU32));
  }

  Values AddSource(const Source& source, const Values& sums) {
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
  Values AddOverhanging(const Source& source, const Values& sums) {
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
  void Sum(const Line& line, const std::vector<Index>& xs, RowOfTaps add_row) {
    const int64_t channels = planar_ ? 1 : node_.shape()[3].number();
    const int lanes =
        static_cast<int>(std::min<int64_t>(evaluator_.lanes(), channels));
    const prim::Opcode combine =
        pool_ != nullptr ? pool_->combine : prim::Opcode::kAdd;
    const Value identity =
        EmitIdentity(evaluator_.emitter(), combine, node_.type.data_type,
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
            {line.image, line.y.phase.Result(line.y.q), xs[i], channel},
            sums[i]);
      });
    });
  }

  // A run crosses the channels of its pixels in strides that the hardware does
  // not follow. So its turn `v` asks for the vth part of what the next run
  // adds.
  void PrefetchNextRun(const Line& line, const std::vector<Index>& xs,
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
    for (int64_t tap = std::max<int64_t>(0, taps - window_[0].stride);
         tap < taps; ++tap) {
      std::vector<Access> loads;
      Probe(evaluator_, node_.operands[0],
            Inside({line.image, line.y.phase.Source(line.y.q, tap),
                    xs[0] * window_[1].stride, 0},
                   input_),
            loads);
      if (loads.size() == 1 && loads[0].kind == Access::Kind::kLoad)
        fetch(loads[0], std::ssize(xs) * window_[1].stride);
    }
    fetch(ProbeOutputs(evaluator_, {line.image, line.y.phase.Result(line.y.q),
                                    xs[0], 0})[0],
          std::ssize(xs));
  }

  Value Weight(const Line& line, const Index& tap_y, const Index& filter_x,
               const Channels& channel) {
    return evaluator_.Evaluate(node_.operands[1],
                               {line.y.phase.FilterTap(tap_y), filter_x,
                                channel.in_group, channel.output});
  }

  Value Tap(const Line& line, const Index& tap_y, const Index& filter_x,
            const Index& x, const Channels& channel, Value sum) {
    const Position source = {
        line.image,
        line.y.phase.Source(line.y.q, tap_y).Within(0, input_[1] - 1), x,
        channel.input};
    if (pool_ != nullptr)
      return evaluator_.Combine(pool_->combine, sum, node_.operands[0], source);
    const Value weight = Weight(line, tap_y, filter_x, channel);
    const Value value = evaluator_.Evaluate(node_.operands[0], source);
    if (IsFloat(sum.scalar())) return Fma(value, weight, sum);
    return sum + Convert(value, Scalar::kI32) * Convert(weight, Scalar::kI32);
  }

  Evaluator& evaluator_;
  Indexer& indexer_;
  const prim::Node& node_;
  const prim::Pool* pool_;
  const std::array<prim::WindowAxis, 2>& window_;
  const Dims& input_;
  const bool planar_;
  const int64_t groups_;
  const int64_t group_inputs_;
  const int64_t group_outputs_;
  int64_t segments_ = 1;
};

}  // namespace

void EmitWindow(Evaluator& evaluator) { WindowEmitter(evaluator).Emit(); }

}  // namespace weldnn::codegen
