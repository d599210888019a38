// Pools and depthwise convolutions, in which channels do not mix and so fill
// the lanes. A run of neighbouring pixels is computed together and shares its
// loads. Padding is never stored or tested for: loops just leave out the taps
// in it.

#include <algorithm>
#include <utility>

#include "base/arithmetic.h"
#include "codegen/fusion/elementwise.h"
#include "codegen/kernels/kernels.h"
#include "codegen/kernels/sliding.h"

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
        window_(pool_ != nullptr ? pool_->window
                                 : node_.As<prim::Conv>()->window),
        input_(evaluator.graph()[node_.operands[0]].shape()) {}

  void Emit() {
    const int64_t height = node_.shape()[1];
    const auto [begin, end] = evaluator_.Share(node_.shape()[0] * height);
    indexer_.For(begin, end, [&](const Index& line) {
      const auto [image, y] = indexer_.DivMod(line, height);
      EmitLine({image, Place(1, y)});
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
    Placed y;
  };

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
    const auto one_by_one = [&](int64_t from, int64_t to) {
      indexer_.For(from, to, [&](const Index& x) {
        EmitRun(line, x, 1, /*unrolled=*/false);
      });
    };
    if (window.phase_count() > 1 || window.max_taps() > kMaxUnrolledTaps)
      return one_by_one(0, width);

    const int64_t run = CeilDiv(width, CeilDiv(width, kMaxRun));
    const int64_t first_inside = CeilDiv(-window.first(), window.stride);
    const int64_t last_inside =
        FloorDiv(input_[2] - window.reach() - window.first(), window.stride);
    const int64_t first_run =
        std::clamp<int64_t>(CeilDiv(first_inside, run), 0, CeilDiv(width, run));
    const int64_t end_run =
        std::max(first_run, FloorDiv(std::min(width, last_inside + 1), run));
    const auto border = [&](int64_t from, int64_t to) {
      if (to - from > kMaxBorderRuns * run) return one_by_one(from, to);
      for (int64_t x = from; x < to; x += run)
        EmitRun(line, x, std::min(run, to - x), /*unrolled=*/true);
    };
    border(0, std::min(width, first_run * run));
    indexer_.For(first_run, end_run, [&](const Index& i) {
      EmitRun(line, i * run, run, /*unrolled=*/true);
    });
    border(end_run * run, width);
  }

  void EmitRun(const Line& line, const Index& first_x, int64_t count,
               bool unrolled) {
    std::vector<Placed> pixels;
    for (int64_t i = 0; i < count; ++i) pixels.push_back(Place(2, first_x + i));
    const int64_t channels = node_.shape()[3];
    const int lanes =
        static_cast<int>(std::min<int64_t>(evaluator_.lanes(), channels));
    const Value identity =
        EmitIdentity(evaluator_.emitter(),
                     pool_ != nullptr ? pool_->combine : prim::Opcode::kAdd,
                     node_.type.data_type, lanes);

    // The last vector overlaps the one before it, which spares a copy of the
    // code.
    indexer_.For(0, CeilDiv(channels, lanes), [&](const Index& v) {
      const Index channel =
          indexer_.Min(v * lanes, channels - lanes) + Index::Lanes(lanes);
      const Values sums = indexer_.For(
          line.y.begin, line.y.end, Values(count, identity),
          [&](const Index& tap_y, Values row) {
            if (!unrolled) {
              return indexer_.For(pixels[0].begin, pixels[0].end, row,
                                  [&](const Index& tap_x, const Values& sum) {
                                    return Values{Tap(line, tap_y, pixels[0],
                                                      tap_x, channel, sum[0])};
                                  });
            }
            // In the order of the input, so that each vector is loaded, used
            // and done.
            std::vector<std::tuple<int64_t, int64_t, int64_t>> taps;
            for (int64_t i = 0; i < count; ++i) {
              for (int64_t tap = pixels[i].begin.low();
                   tap < pixels[i].end.low(); ++tap) {
                taps.emplace_back(
                    i * window_[1].stride + tap * window_[1].dilation, i, tap);
              }
            }
            std::ranges::sort(taps);
            for (const auto& [column, i, tap] : taps)
              row[i] = Tap(line, tap_y, pixels[i], tap, channel, row[i]);
            return row;
          });
      for (int64_t i = 0; i < count; ++i) {
        evaluator_.StoreOutputs(
            {line.image, line.y.phase.Result(line.y.q), first_x + i, channel},
            sums[i]);
      }
    });
  }

  Value Tap(const Line& line, const Index& tap_y, const Placed& x,
            const Index& tap_x, const Index& channel, Value sum) {
    const Position source = {
        line.image,
        line.y.phase.Source(line.y.q, tap_y).Within(0, input_[1] - 1),
        x.phase.Source(x.q, tap_x).Within(0, input_[2] - 1), channel};
    if (pool_ != nullptr)
      return evaluator_.Combine(pool_->combine, sum, node_.operands[0], source);
    const Value weight = evaluator_.Evaluate(
        node_.operands[1],
        {line.y.phase.FilterTap(tap_y), x.phase.FilterTap(tap_x), 0, channel});
    return Fma(evaluator_.Evaluate(node_.operands[0], source), weight, sum);
  }

  Evaluator& evaluator_;
  Indexer& indexer_;
  const prim::Node& node_;
  const prim::Pool* pool_;
  const std::array<prim::WindowAxis, 2>& window_;
  const Shape& input_;
};

}  // namespace

void EmitWindow(Evaluator& evaluator) { WindowEmitter(evaluator).Emit(); }

}  // namespace weldnn::codegen
