// Pools, and convolutions in which channels do not mix, or only in small
// groups.
//
// The lanes are channels, or in a channel-first image neighbouring pixels. A
// run of vectors along a line is computed together and shares its loads.
// Padding is never stored: the code just leaves out the taps in it. In a line
// of fixed width, the runs on the borders have their own code for that. In an
// open one, all runs of a length share theirs, and test the few loads at its
// ends.
//
// This file covers each line with runs, and runs.h sums them.

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "base/arithmetic.h"
#include "base/dim.h"
#include "codegen/kernels/kernels.h"
#include "codegen/kernels/window/runs.h"
#include "graph/prim/windows.h"

namespace weldnn::codegen {
namespace window {
namespace {

// Beyond this, unrolling costs more to compile than it saves.
constexpr int64_t kMaxBorderRuns = 2;
// A few long lines, as of a signal, are cut into segments for the threads.
constexpr int64_t kLongLine = 256;

// Of the runs that cut a line of `vectors` most evenly.
int64_t RunLength(int64_t vectors) {
  return CeilDiv(vectors, CeilDiv(vectors, kMaxRun));
}

class WindowEmitter {
 public:
  WindowEmitter(Evaluator& evaluator, const prim::Node& node)
      : evaluator_(evaluator),
        indexer_(evaluator.indexer()),
        runs_(evaluator),
        window_(WindowOf(node)[1]),
        input_(evaluator.graph()[node.operands[0]].shape()),
        shape_(node.shape()) {}

  void Emit() {
    Dims units = {shape_[0], runs_.is_planar() ? shape_[3] : 1, shape_[1]};
    const int64_t tasks = Hint(evaluator_.schedule().tasks);
    if (Hint(Product(units)) < tasks && Hint(shape_[2]) >= kLongLine)
      segments_ = tasks;
    units.push_back(segments_);
    const auto [begin, end] = evaluator_.Share(Product(units));
    indexer_.For(begin, end, [&](const Index& number) {
      const Position at = indexer_.Locate(number, units);
      EmitLine({at[0], at[1], runs_.Place(1, at[2]), at[3]});
    });
  }

 private:
  void EmitLine(const Line& line) {
    const Dim& width = shape_[2];
    if (window_.phase_count() > 1 || (runs_.IsWide() && !runs_.StaysInside())) {
      const auto [begin, end] = SegmentOf(line, 0, width);
      return runs_.EmitPixels(line, begin, end);
    }
    if (runs_.IsOpen()) return EmitOpenLine(line, width);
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

  // Runs on the borders are emitted one by one, and the others share a loop.
  void EmitFixedLine(const Line& line, int64_t width) {
    const int64_t step = runs_.Step();
    const int64_t run = step * RunLength(CeilDiv(width, step));
    const int64_t first_inside = CeilDiv(-window_.first(), window_.stride);
    const int64_t last_inside = FloorDiv(
        input_[2].number() - window_.reach() - window_.first(), window_.stride);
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
      runs_.EmitRun(line, xs);
    };
    const auto border = [&](int64_t from, int64_t to) {
      if (to - from > kMaxBorderRuns * run)
        return runs_.EmitPixels(line, from, to);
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
    const int64_t step = runs_.Step();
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
          indexer_.Emit(Min(width - run, input_[2] - 1 - runs_.Span())) >= 0;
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
            runs_.EmitRun(line, xs);
            return none;
          });
      done = done + runs * run;
    }
    // A plane may be narrower than a vector.
    if (!runs_.is_planar()) return;
    InLastSegment(line, [&] {
      runs_.EmitPixels(
          line, indexer_.Of(Min(done, indexer_.Emit(width)), 0, width), width);
    });
  }

  Evaluator& evaluator_;
  Indexer& indexer_;
  Runs runs_;
  const prim::WindowAxis& window_;  // Along a line.
  const Dims& input_;
  const Dims& shape_;
  int64_t segments_ = 1;
};

}  // namespace
}  // namespace window

void EmitWindow(Evaluator& evaluator) {
  const prim::Graph& graph = evaluator.graph();
  window::WindowEmitter(evaluator, graph[AnchorOf(graph)]).Emit();
}

}  // namespace weldnn::codegen
