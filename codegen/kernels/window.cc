// Pools and depthwise convolutions, in which channels do not mix.
//
// The lanes are channels, or in a channel-first image neighbouring pixels. A
// run of vectors along a line is computed together and shares its loads.
// Padding is never stored or tested for: the code just leaves out the taps in
// it.

#include <algorithm>
#include <tuple>

#include "base/arithmetic.h"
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
constexpr int64_t kMaxUnrolledTaps = 16;
constexpr int64_t kMaxBorderRuns = 2;

class WindowEmitter {
 public:
  explicit WindowEmitter(Evaluator& evaluator)
      : evaluator_(evaluator),
        indexer_(evaluator.indexer()),
        node_(evaluator.graph()[AnchorOf(evaluator.graph())]),
        pool_(node_.As<prim::Pool>()),
        window_(WindowOf(node_)),
        input_(evaluator.graph()[node_.operands[0]].shape()),
        planar_(ReadsPlanes(evaluator.graph(), node_, evaluator.lanes())) {}

  void Emit() {
    const Shape lines = {node_.shape()[0], planar_ ? node_.shape()[3] : 1,
                         node_.shape()[1]};
    const auto [begin, end] = evaluator_.Share(ElementCount(lines));
    indexer_.For(begin, end, [&](const Index& number) {
      const Position at = indexer_.Locate(number, lines);
      EmitLine({at[0], at[1], Place(1, at[2])});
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
  };
  // Adds the taps of one of the window's rows to the sums.
  using RowOfTaps = absl::FunctionRef<Values(
      const Index& tap_y, const Index& channel, Values sums)>;

  Placed Place(int axis, const Index& result) {
    const prim::WindowAxis& window = window_[axis - 1];
    const auto [q, number] = indexer_.DivMod(result, window.phase_count());
    const Phase phase(indexer_, window, number);
    const auto taps_before = [&](int64_t limit) {
      return indexer_.Div(limit + window.dilation - 1 - phase.Source(q, 0),
                          window.dilation);
    };
    const int64_t most = window.max_taps();
    const Index end =
        phase.taps -
        indexer_.Clamp(phase.taps - taps_before(input_[axis]), 0, most);
    return {phase, q, indexer_.Clamp(taps_before(0), 0, most), end};
  }

  // Runs on the borders are emitted one by one, and the others share a loop.
  void EmitLine(const Line& line) {
    const prim::WindowAxis& window = window_[1];
    const int64_t width = node_.shape()[2];
    if (window.phase_count() > 1 || window.max_taps() > kMaxUnrolledTaps)
      return EmitPixels(line, 0, width);

    const int64_t step = planar_ ? evaluator_.lanes() : 1;
    const int64_t run =
        step * CeilDiv(CeilDiv(width, step), CeilDiv(width, kMaxRun * step));
    const int64_t first_inside = CeilDiv(-window.first(), window.stride);
    const int64_t last_inside =
        FloorDiv(input_[2] - window.reach() - window.first(), window.stride);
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
    border(0, std::min(width, first_run * run));
    indexer_.For(first_run, end_run,
                 [&](const Index& i) { emit_run(i * run, run); });
    border(end_run * run, width);
  }

  // For any window: loops over the pixels and over their taps.
  void EmitPixels(const Line& line, int64_t from, int64_t to) {
    indexer_.For(from, to, [&](const Index& result) {
      const Placed x = Place(2, result);
      Sum(line, {result},
          [&](const Index& tap_y, const Index& channel, const Values& sums) {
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

  // Which of these windows' taps lie in the input must be known now.
  void EmitRun(const Line& line, const std::vector<Index>& xs) {
    const Phase phase(indexer_, window_[1], 0);
    // In the order of the input, so that each vector is loaded, used and done.
    std::vector<std::tuple<Index, size_t, int64_t>> taps;
    for (size_t i = 0; i < xs.size(); ++i) {
      for (int64_t tap = 0; tap < window_[1].max_taps(); ++tap) {
        const Index source = phase.Source(xs[i], tap);
        if (source.high() >= 0 && source.low() < input_[2])
          taps.emplace_back(source, i, tap);
      }
    }
    std::ranges::sort(taps);
    Sum(line, xs, [&](const Index& tap_y, const Index& channel, Values sums) {
      for (const auto& [source, i, tap] : taps) {
        const Value sum =
            Tap(line, tap_y, tap, indexer_.Clamp(source, 0, input_[2] - 1),
                channel, sums[i]);
        sums[i] =
            source.IsInside(input_[2])
                ? sum
                : Select(indexer_.EmitLanes(source, Scalar::kU32) < input_[2],
                         sum, sums[i]);
      }
      return sums;
    });
  }

  // Computes and stores the pixels `xs`, in the line's plane or in all
  // channels.
  void Sum(const Line& line, const std::vector<Index>& xs, RowOfTaps add_row) {
    const int64_t channels = planar_ ? 1 : node_.shape()[3];
    const int lanes =
        static_cast<int>(std::min<int64_t>(evaluator_.lanes(), channels));
    const prim::Opcode combine =
        pool_ != nullptr ? pool_->combine : prim::Opcode::kAdd;
    const Value identity =
        EmitIdentity(evaluator_.emitter(), combine, node_.type.data_type,
                     lanes * xs[0].lanes());
    indexer_.For(0, CeilDiv(channels, lanes), [&](const Index& v) {
      const Index channel = line.plane +
                            indexer_.Min(v * lanes, channels - lanes) +
                            Index::Lanes(lanes);
      PrefetchNextRun(line, xs, v);
      const Values sums =
          indexer_.For(line.y.begin, line.y.end, Values(xs.size(), identity),
                       [&](const Index& tap_y, const Values& running) {
                         return add_row(tap_y, channel, running);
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
    if (planar_ || xs.size() == 1 || input_[3] < target.lanes ||
        4 * ElementCount(input_) < target.l2_bytes)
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

  Value Tap(const Line& line, const Index& tap_y, const Index& filter_x,
            const Index& x, const Index& channel, Value sum) {
    const Position source = {
        line.image,
        line.y.phase.Source(line.y.q, tap_y).Within(0, input_[1] - 1), x,
        channel};
    if (pool_ != nullptr)
      return evaluator_.Combine(pool_->combine, sum, node_.operands[0], source);
    const Value weight = evaluator_.Evaluate(
        node_.operands[1],
        {line.y.phase.FilterTap(tap_y), filter_x, 0, channel});
    return Fma(evaluator_.Evaluate(node_.operands[0], source), weight, sum);
  }

  Evaluator& evaluator_;
  Indexer& indexer_;
  const prim::Node& node_;
  const prim::Pool* pool_;
  const std::array<prim::WindowAxis, 2>& window_;
  const Shape& input_;
  const bool planar_;
};

}  // namespace

void EmitWindow(Evaluator& evaluator) { WindowEmitter(evaluator).Emit(); }

}  // namespace weldnn::codegen
