#include "codegen/evaluation/walk.h"

#include <algorithm>
#include <optional>
#include <set>

#include "base/arithmetic.h"
#include "codegen/evaluation/probe.h"
#include "graph/prim/traits.h"

namespace weldnn::codegen {
namespace {

using Axes = std::vector<Walk::Axis>;

// Splits the axes wherever a shape beneath `roots` in the same row-major order
// has a boundary that fits.
void SplitAtReshapes(const prim::Graph& graph,
                     const std::vector<prim::Id>& roots, Axes& axes) {
  std::set<prim::Id> pending(roots.begin(), roots.end());
  while (!pending.empty()) {
    const prim::Node& node =
        graph[pending.extract(std::prev(pending.end())).value()];
    if (ReadsInOrder(node))
      pending.insert(node.operands.begin(), node.operands.end());
    for (const Dim& boundary : StridesOf(node.shape())) {
      for (auto axis = axes.begin(); axis != axes.end(); ++axis) {
        const std::optional<Dim> inner = DivideExactly(boundary, axis->stride);
        if (!inner || *inner == 1) continue;
        const std::optional<Dim> outer = DivideExactly(axis->extent, *inner);
        if (!outer || *outer == 1) continue;
        axis->extent = *inner;
        axes.insert(axis, {*outer, boundary, axis->reduced});
        break;
      }
    }
  }
}

// Any vector of a walk with these axes.
Index AnyVector(Evaluator& evaluator, const Axes& axes, int lane_axis,
                int tile_axis = -1) {
  Index flat;
  for (int axis = 0; axis < std::ssize(axes); ++axis) {
    const int64_t width =
        axis == lane_axis || axis == tile_axis
            ? std::clamp<int64_t>(Hint(axes[axis].extent), 1, evaluator.lanes())
            : 1;
    Index index =
        evaluator.indexer().Unknown(FloorDiv(axes[axis].extent, width)) * width;
    if (axis == lane_axis) index = index + Index::Lanes(width);
    flat = flat + index * axes[axis].stride;
  }
  return flat;
}

// How many divisions the accesses need, counting those of each lane.
int64_t Divisions(const std::vector<Access>& accesses) {
  int64_t count = 0;
  for (const Access& access : accesses) {
    for (const Index::Term& term : access.offset.terms())
      count += term.variable.derived ? term.variable.lanes : 0;
  }
  return count;
}

int64_t CostOf(const Access& access) {
  if (access.kind == Access::Kind::kArithmetic && !access.offset.IsIrregular())
    return 1;
  return Memory::CostOf(access.offset, access.kind == Access::Kind::kStore);
}

void MergeAxes(Evaluator& evaluator, Axes& axes, Prober probe) {
  const auto divisions = [&](const Axes& candidate) {
    return Divisions(probe(AnyVector(evaluator, candidate,
                                     static_cast<int>(candidate.size()) - 1)));
  };
  int64_t best = divisions(axes);
  for (size_t inner = axes.size() - 1; inner > 0; --inner) {
    if (axes[inner - 1].reduced != axes[inner].reduced) continue;
    Axes merged = axes;
    merged[inner].extent *= merged[inner - 1].extent;
    merged.erase(merged.begin() + static_cast<int64_t>(inner) - 1);
    if (const int64_t count = divisions(merged); count <= best) {
      best = count;
      axes = merged;
    }
  }
}

// Cycles for each element.
double CostOf(Evaluator& evaluator, const Walk& walk, Prober probe) {
  constexpr int64_t kTransposedLoadCycles = 4;
  constexpr int64_t kNodesPerCycle = 2;
  // A short axis pays for its loop more often.
  constexpr int64_t kShortLoopCycles = 2;
  const Index flat =
      AnyVector(evaluator, walk.axes, walk.lane_axis, walk.tile_axis);
  int64_t cycles =
      evaluator.graph().size() / kNodesPerCycle +
      (Hint(walk.axes[walk.lane_axis].extent) < 2 * evaluator.lanes()
           ? kShortLoopCycles
           : 0);
  std::vector<Access> accesses;
  if (walk.tile_axis < 0) {
    accesses = probe(flat);
  } else {
    for (const Square& square : TransposableLoads(
             flat, walk.axes[walk.tile_axis].stride, probe, &accesses))
      cycles += kTransposedLoadCycles * square.step;
  }
  for (const Access& access : accesses) cycles += CostOf(access);
  return static_cast<double>(cycles) / flat.lanes();
}

}  // namespace

Walk PlanWalk(Evaluator& evaluator, const Dims& shape,
              const WalkOptions& options, Prober probe) {
  Axes axes;
  const Dims strides = StridesOf(shape);
  for (int axis = 0; axis < std::ssize(shape); ++axis) {
    if (shape[axis] != 1)
      axes.push_back({shape[axis], strides[axis],
                      std::ranges::count(options.reduced_axes, axis) > 0});
  }
  if (axes.empty()) return {{{1, 1}}};
  SplitAtReshapes(evaluator.graph(), options.roots, axes);
  MergeAxes(evaluator, axes, probe);

  const int count = static_cast<int>(axes.size());
  Walk best{axes, count - 1};
  double least = CostOf(evaluator, best, probe);
  const auto consider = [&](const Walk& walk) {
    // Leaving the order of memory has costs that are not counted.
    constexpr double kMargin = 1.25;
    if (const double cost = kMargin * CostOf(evaluator, walk, probe);
        cost < least) {
      least = cost;
      best = walk;
    }
  };
  const auto is_long = [&](int axis) {
    return Hint(axes[axis].extent) >= evaluator.lanes();
  };
  for (int axis = count - 2; axis >= 0; --axis) {
    if (axis >= count - 3) consider({axes, axis});
    if (options.may_transpose && is_long(axis) && is_long(count - 1))
      consider({axes, count - 1, axis});
  }
  return best;
}

bool IsWorthStreaming(const Walk& walk, const ValueType& type) {
  constexpr int64_t kBeyondCaches = 24 << 20;
  // Only whole cache lines, written in order, gain.
  const Walk::Axis& lanes = walk.axes[walk.lane_axis];
  return Hint(type.byte_size()) >= kBeyondCaches &&
         BitWidth(type.data_type) >= 32 && walk.tile_axis < 0 &&
         lanes.stride == 1 && CommonFactor(lanes.extent) % 16 == 0;
}

std::vector<Square> TransposableLoads(const Index& flat, const Dim& stride,
                                      Prober probe, std::vector<Access>* rest) {
  std::vector<std::vector<Access>> rows;
  for (int row = 0; row < flat.lanes(); ++row)
    rows.push_back(probe(flat + row * stride));
  std::vector<Square> squares;
  for (size_t i = 0; i < rows[0].size(); ++i) {
    const Access& first = rows[0][i];
    const auto has_step = [&](int64_t step) {
      bool fits = first.kind == Access::Kind::kLoad && CostOf(first) > 2 &&
                  !first.offset.IsIrregular();
      for (int row = 1; fits && row < flat.lanes(); ++row) {
        fits = i < rows[row].size() && rows[row][i].memory == first.memory &&
               rows[row][i].kind == first.kind &&
               rows[row][i].offset == first.offset + row * step;
      }
      return fits;
    };
    if (const int64_t step = has_step(1) ? 1 : has_step(2) ? 2 : 0; step > 0) {
      squares.push_back({first, step});
    } else if (rest != nullptr) {
      rest->push_back(first);
    }
  }
  return squares;
}

}  // namespace weldnn::codegen
