#include "codegen/evaluation/walk.h"

#include <algorithm>
#include <set>

#include "base/arithmetic.h"
#include "base/strides.h"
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
    for (int64_t boundary : RowMajorStrides(node.shape())) {
      const auto axis = std::ranges::find_if(axes, [&](const Walk::Axis& axis) {
        const int64_t size = axis.extent * axis.stride;
        return axis.stride < boundary && boundary < size &&
               boundary % axis.stride == 0 && size % boundary == 0;
      });
      if (axis == axes.end()) continue;
      const Walk::Axis outer{axis->extent * axis->stride / boundary, boundary,
                             axis->reduced};
      axis->extent /= outer.extent;
      axes.insert(axis, outer);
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
            ? std::min<int64_t>(evaluator.lanes(), axes[axis].extent)
            : 1;
    Index index =
        evaluator.indexer().Unknown(axes[axis].extent / width) * width;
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

// The loads at `flat` that are costly by themselves, but whose rows along
// `stride` are neighbours in memory. The others go into `rest`.
std::vector<Access> TransposableLoads(const Index& flat, int64_t stride,
                                      Prober probe,
                                      std::vector<Access>* rest = nullptr) {
  std::vector<std::vector<Access>> rows;
  for (int row = 0; row < flat.lanes(); ++row)
    rows.push_back(probe(flat + row * stride));
  std::vector<Access> loads;
  for (size_t i = 0; i < rows[0].size(); ++i) {
    const Access& first = rows[0][i];
    bool fits = first.kind == Access::Kind::kLoad && CostOf(first) > 2 &&
                !first.offset.IsIrregular();
    for (int row = 1; fits && row < flat.lanes(); ++row) {
      fits = i < rows[row].size() && rows[row][i].memory == first.memory &&
             rows[row][i].kind == first.kind &&
             rows[row][i].offset == first.offset + row;
    }
    if (fits) {
      loads.push_back(first);
    } else if (rest != nullptr) {
      rest->push_back(first);
    }
  }
  return loads;
}

// Cycles for each element.
double CostOf(Evaluator& evaluator, const Walk& walk, Prober probe) {
  constexpr int64_t kTransposedLoadCycles = 4;
  constexpr int64_t kNodesPerCycle = 2;
  // A short axis pays for its loop more often.
  constexpr int64_t kShortLoopCycles = 2;
  const Index flat =
      AnyVector(evaluator, walk.axes, walk.lane_axis, walk.tile_axis);
  int64_t cycles = evaluator.graph().size() / kNodesPerCycle +
                   (walk.axes[walk.lane_axis].extent < 2 * evaluator.lanes()
                        ? kShortLoopCycles
                        : 0);
  std::vector<Access> accesses;
  if (walk.tile_axis < 0) {
    accesses = probe(flat);
  } else {
    cycles += kTransposedLoadCycles *
              std::ssize(TransposableLoads(
                  flat, walk.axes[walk.tile_axis].stride, probe, &accesses));
  }
  for (const Access& access : accesses) cycles += CostOf(access);
  return static_cast<double>(cycles) / flat.lanes();
}

// Loops over `axes` from `depth` on.
void Nest(Indexer& indexer, const Axes& axes, size_t depth, const Index& flat,
          absl::FunctionRef<void(const Index&)> body) {
  if (depth == axes.size()) return body(flat);
  indexer.For(0, axes[depth].extent, [&](const Index& i) {
    Nest(indexer, axes, depth + 1, flat + i * axes[depth].stride, body);
  });
}

// Where vector number `i` starts if the last one overlaps the one before it.
Index OverlappingStart(Evaluator& evaluator, const Index& i, int64_t extent) {
  return evaluator.indexer().Min(i * evaluator.lanes(),
                                 extent - evaluator.lanes());
}

}  // namespace

Walk PlanWalk(Evaluator& evaluator, const Shape& shape,
              const WalkOptions& options, Prober probe) {
  Axes axes;
  const std::vector<int64_t> strides = RowMajorStrides(shape);
  for (int axis = 0; axis < std::ssize(shape); ++axis) {
    if (shape[axis] > 1)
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
    return axes[axis].extent >= evaluator.lanes();
  };
  for (int axis = count - 2; axis >= 0; --axis) {
    if (axis >= count - 3) consider({axes, axis});
    if (options.may_transpose && is_long(axis) && is_long(count - 1))
      consider({axes, count - 1, axis});
  }
  return best;
}

bool IsWorthStreaming(const Walk& walk, const TensorType& type) {
  constexpr int64_t kBeyondCaches = 24 << 20;
  // Only whole cache lines, written in order, gain.
  const Walk::Axis& lanes = walk.axes[walk.lane_axis];
  return type.byte_size() >= kBeyondCaches && BitWidth(type.data_type) >= 32 &&
         walk.tile_axis < 0 && lanes.stride == 1 && lanes.extent % 16 == 0;
}

void ForEachVector(Evaluator& evaluator, const Walk& walk, bool shared,
                   Prober probe,
                   absl::FunctionRef<void(const Index& flat)> body) {
  Indexer& indexer = evaluator.indexer();
  const int lanes = evaluator.lanes();
  const bool tiled = walk.tile_axis >= 0;
  const auto [extent, stride, reduced] = walk.axes[walk.lane_axis];
  const int64_t vectors = tiled ? CeilDiv(extent, lanes) : extent / lanes;

  Axes outer;
  for (int axis = 0; axis < std::ssize(walk.axes); ++axis) {
    if (axis != walk.lane_axis && axis != walk.tile_axis)
      outer.push_back(walk.axes[axis]);
  }
  // The outermost loops merge into one that the tasks share evenly. If they are
  // too few, the lanes' axis is cut into chunks too. Transposing always cuts
  // it, so that the source's cache lines last until their other half is read.
  const int64_t wanted = shared && evaluator.schedule().tasks > 1
                             ? 4 * evaluator.schedule().tasks
                             : 1;
  Shape units;
  while (units.size() < outer.size() && (tiled || ElementCount(units) < wanted))
    units.push_back(outer[units.size()].extent);
  const size_t merged = units.size();
  // Short rows are not worth the code.
  const int64_t unroll = evaluator.HasCostlyWork() && vectors >= 8 ? 4 : 1;
  const int64_t chunk = std::max<int64_t>(
      1, tiled ? 64 / lanes
               : RoundUp(CeilDiv(vectors, CeilDiv(wanted, ElementCount(units))),
                         unroll));
  const int64_t chunks = std::max<int64_t>(1, CeilDiv(vectors, chunk));
  units.push_back(chunks);

  const auto row = [&](const Index& start, const Index& piece) {
    const Index end = indexer.Min((piece + 1) * chunk, vectors);
    if (!tiled) {
      const auto vector = [&](const Index& v) {
        body(start + (v * lanes + Index::Lanes(lanes)) * stride);
      };
      indexer.For(piece * (chunk / unroll), indexer.Div(end, unroll),
                  [&](const Index& turn) {
                    evaluator.Unroll(unroll, [&](size_t i) {
                      vector(turn * unroll + static_cast<int64_t>(i));
                    });
                  });
      indexer.For(vectors - vectors % unroll, end, vector);
      if (extent % lanes == 0) return;
      return indexer.IfLess(chunks - 2, piece, [&] {
        body(start + (vectors * lanes + Index::Lanes(extent % lanes)) * stride);
      });
    }
    const Walk::Axis& across = walk.axes[walk.tile_axis];
    indexer.For(0, CeilDiv(across.extent, lanes), [&](const Index& t) {
      indexer.For(piece * chunk, end, [&](const Index& v) {
        const Index corner =
            start +
            OverlappingStart(evaluator, t, across.extent) * across.stride +
            (OverlappingStart(evaluator, v, extent) + Index::Lanes(lanes)) *
                stride;
        for (const Access& load :
             TransposableLoads(corner, across.stride, probe))
          load.memory->LoadTransposed(load.offset);
        for (int i = 0; i < lanes; ++i) body(corner + i * across.stride);
      });
    });
  };
  const auto [begin, end] =
      shared ? evaluator.Share(ElementCount(units))
             : std::pair<Index, Index>(0, ElementCount(units));
  indexer.For(begin, end, [&](const Index& unit) {
    const Position position = indexer.Locate(unit, units);
    Index start;
    for (size_t axis = 0; axis < merged; ++axis)
      start = start + position[axis] * outer[axis].stride;
    Nest(indexer, outer, merged, start,
         [&](const Index& flat) { row(flat, position.back()); });
  });
}

void StageBox(Evaluator& evaluator, prim::Id id, const Position& origin,
              const Shape& box, Memory& memory) {
  const auto locate = [&](const Index& flat) {
    Position position = evaluator.indexer().Locate(flat, box);
    for (size_t axis = 0; axis < box.size(); ++axis)
      position[axis] = position[axis] + origin[axis];
    return position;
  };
  const auto probe = [&](const Index& flat) {
    std::vector<Access> accesses = {
        {Access::Kind::kStore, memory.OffsetOf(locate(flat))}};
    Probe(evaluator, id, locate(flat), accesses);
    return accesses;
  };
  WalkOptions options{.may_transpose = true};
  if (box == evaluator.graph()[id].shape()) options.roots = {id};
  ForEachVector(evaluator, PlanWalk(evaluator, box, options, probe),
                /*shared=*/false, probe, [&](const Index& flat) {
                  const Position position = locate(flat);
                  memory.Store(position, evaluator.Evaluate(id, position));
                });
}

}  // namespace weldnn::codegen
