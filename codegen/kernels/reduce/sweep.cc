#include "codegen/kernels/reduce/sweep.h"

#include <algorithm>

#include "base/arithmetic.h"
#include "base/dim.h"
#include "codegen/evaluation/elementwise.h"
#include "codegen/kernels/reduce/stages.h"

namespace weldnn::codegen::reduce {
namespace {

using prim::Id;

// No pass cuts an open extent that is short at the hints, yet it may be long in
// a call. Summing it in blocks of so many steps keeps the rounding errors
// small.
constexpr int64_t kBlockSteps = 1024;

class Sweeper {
 public:
  Sweeper(Evaluator& evaluator, const Walk& walk, const Sweep& sweep)
      : evaluator_(evaluator),
        indexer_(evaluator.indexer()),
        graph_(evaluator.graph()),
        walk_(walk),
        sweep_(sweep) {}

  Values Emit() { return From(Identities(), /*depth=*/0, /*offset=*/0); }

 private:
  Values Identities() {
    Values sums;
    for (Id id : sweep_.reductions) {
      for (int stream = 0; stream < sweep_.streams; ++stream) {
        sums.push_back(Identity(evaluator_, id,
                                RunsAlongRows(walk_)
                                    ? evaluator_.lanes()
                                    : sweep_.rows[stream].start.lanes()));
      }
    }
    return sums;
  }

  // Loops over `steps`, in blocks if they may be too many for one sum.
  Values Repeat(const Dim& steps, const Values& sums,
                absl::FunctionRef<Values(const Index&, const Values&)> step) {
    const bool rounds = std::ranges::any_of(sweep_.reductions, [&](Id id) {
      return CombineOf(graph_, id) == prim::Opcode::kAdd &&
             IsFloat(graph_[id].type.data_type);
    });
    if (!rounds || steps.is_number() || IsAtMost(steps, kBlockSteps))
      return indexer_.For(0, steps, sums, step);
    return indexer_.For(
        0, CeilDiv(steps, kBlockSteps), sums,
        [&](const Index& block, Values totals) {
          const Values part =
              indexer_.For(block * kBlockSteps,
                           indexer_.Min((block + 1) * kBlockSteps, steps),
                           Identities(), step);
          for (size_t i = 0; i < totals.size(); ++i) {
            totals[i] = EmitElementwise(
                CombineOf(graph_, sweep_.reductions[i / sweep_.streams]),
                {totals[i], part[i]});
          }
          return totals;
        });
  }

  // Loops from the walk's axis `depth` on.
  Values From(Values sums, int depth, const Index& offset) {
    for (; depth < std::ssize(walk_.axes); ++depth) {
      const Walk::Axis& axis = walk_.axes[depth];
      if (!axis.reduced || depth == walk_.lane_axis) continue;
      return Repeat(axis.extent, sums,
                    [&](const Index& i, const Values& carried) {
                      return From(carried, depth + 1, offset + i * axis.stride);
                    });
    }
    if (!RunsAlongRows(walk_)) {
      for (int stream = 0; stream < std::ssize(sweep_.rows); ++stream) {
        sweep_.rows[stream].Select(evaluator_);
        sweep_.visit(sweep_.rows[stream].start + offset, stream, sums,
                     std::nullopt);
      }
      return sums;
    }
    return AlongLanes(sweep_.rows[0].start + offset, sums);
  }

  Values IfLess(const Dim& a, const Dim& b, absl::FunctionRef<Values()> then,
                absl::FunctionRef<Values()> otherwise) {
    if (IsAtLeast(a, b)) return otherwise();
    if (IsAtLeast(b, a + 1)) return then();
    return evaluator_.emitter().If(indexer_.Emit(a) < indexer_.Emit(b), then,
                                   otherwise);
  }

  // Along the lanes' axis, from `start` on.
  Values AlongLanes(const Index& start, Values sums) {
    const int lanes = evaluator_.lanes();
    const Walk::Axis& axis = walk_.axes[walk_.lane_axis];
    const auto run = [&](const Index& first, int64_t count, Values carried,
                         std::optional<Value> fresh = std::nullopt) {
      const std::vector<Index> vectors = Index::Vectors(count, lanes);
      evaluator_.Unroll(vectors.size(), [&](size_t stream) {
        sweep_.visit(start + (first + vectors[stream]) * axis.stride,
                     static_cast<int>(stream), carried, fresh);
      });
      return carried;
    };
    const int64_t width = int64_t{sweep_.streams} * lanes;
    const Dim strips = FloorDiv(axis.extent, width);
    sums = Repeat(strips, sums, [&](const Index& i, const Values& carried) {
      return run(i * width, width, carried);
    });
    if (const Dim rest = Mod(axis.extent, width); rest.is_number())
      return run(strips * width, rest.number(), sums);

    sums = indexer_.For(strips * sweep_.streams, FloorDiv(axis.extent, lanes),
                        sums, [&](const Index& v, const Values& carried) {
                          return run(v * lanes, lanes, carried);
                        });
    const Dim tail = Mod(axis.extent, lanes);
    if (tail == 0) return sums;
    const auto step_back = [&] {
      return run(axis.extent - lanes, lanes, sums,
                 indexer_.EmitLanes(Index::Lanes(lanes), Scalar::kI32) >=
                     indexer_.EmitLanes(lanes - tail, Scalar::kI32));
    };
    const auto one_by_one = [&] {
      return indexer_.For(0, axis.extent, sums,
                          [&](const Index& i, const Values& carried) {
                            return run(i, 1, carried);
                          });
    };
    return IfLess(
        0, tail,
        [&] { return IfLess(axis.extent, lanes, one_by_one, step_back); },
        [&] { return sums; });
  }

  Evaluator& evaluator_;
  Indexer& indexer_;
  const prim::Graph& graph_;
  const Walk& walk_;
  const Sweep& sweep_;
};

}  // namespace

void Row::Select(Evaluator& evaluator) const {
  for (const auto& [id, value] : known) evaluator.Bind(id, value);
}

Value Identity(const Evaluator& evaluator, Id reduction, int lanes) {
  const prim::Graph& graph = evaluator.graph();
  return EmitIdentity(evaluator.emitter(), CombineOf(graph, reduction),
                      graph[reduction].type.data_type, lanes);
}

Values EmitSweep(Evaluator& evaluator, const Walk& walk, const Sweep& sweep) {
  return Sweeper(evaluator, walk, sweep).Emit();
}

}  // namespace weldnn::codegen::reduce
