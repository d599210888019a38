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

struct Square {
  Access first;  // Its first row.
  int64_t step;  // To the next.
};

// The loads at `flat` that are costly by themselves, but whose rows along
// `stride` are neighbours in memory, or nearly. The others go into `rest`.
std::vector<Square> TransposableLoads(const Index& flat, const Dim& stride,
                                      Prober probe,
                                      std::vector<Access>* rest = nullptr) {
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
    if (const int64_t step = has_step(1) ? 1 : 2; has_step(step)) {
      squares.push_back({first, step});
    } else if (rest != nullptr) {
      rest->push_back(first);
    }
  }
  return squares;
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

// Loops over `axes` from `depth` on.
void Nest(Indexer& indexer, const Axes& axes, size_t depth, const Index& flat,
          absl::FunctionRef<void(const Index&)> body) {
  if (depth == axes.size()) return body(flat);
  indexer.For(0, axes[depth].extent, [&](const Index& i) {
    Nest(indexer, axes, depth + 1, flat + i * axes[depth].stride, body);
  });
}

// Where vector number `i` starts if the last one overlaps the one before it.
Index OverlappingStart(Evaluator& evaluator, const Index& i,
                       const Dim& extent) {
  const Dim last = extent - evaluator.lanes();
  Indexer& indexer = evaluator.indexer();
  const Index start = indexer.Min(i * evaluator.lanes(), last);
  // Only a variable of its own keeps through a division that it is not
  // negative.
  return last.is_number() ? start.Within(0, last)
                          : indexer.Of(indexer.Emit(start), 0, last);
}

// The loop that the tasks share: the outermost axes, merged, and then the
// chunks of the lanes' axis.
struct Units {
  Dims extents;
  Dim chunk;  // In vectors.
};

// Takes as few axes as give each task an even share. If all are too few, the
// lanes' axis is cut into chunks too. Transposing always cuts it, so that the
// source's cache lines last until their other half is read.
Units ChooseUnits(const Axes& outer, const Dim& vectors, int64_t wanted,
                  int64_t unroll, std::optional<int64_t> tile_chunk) {
  Units units;
  const auto are_few = [&] { return Hint(Product(units.extents)) < wanted; };
  while (units.extents.size() < outer.size() && (tile_chunk || are_few()))
    units.extents.push_back(outer[units.extents.size()].extent);
  const auto cut_into = [&](const Dim& chunks) {
    Units cut = units;
    cut.chunk =
        tile_chunk ? *tile_chunk
                   : Max(1, CeilDiv(CeilDiv(vectors, chunks), unroll)) * unroll;
    cut.extents.push_back(
        chunks == 1 && !tile_chunk ? 1 : Max(1, CeilDiv(vectors, cut.chunk)));
    return cut;
  };
  const Dim chunks = are_few() ? CeilDiv(wanted, Product(units.extents)) : 1;
  const Units even = cut_into(chunks);
  // Each term of their count holds the formula for `chunks`.
  return HasNoValue(Product(even.extents))
             ? cut_into(std::max<int64_t>(Hint(chunks), 1))
             : even;
}

void EmitLoops(Evaluator& evaluator, const Walk& walk, bool shared,
               Prober probe, absl::FunctionRef<void(const Index& flat)> body) {
  Indexer& indexer = evaluator.indexer();
  const int lanes = evaluator.lanes();
  const bool tiled = walk.tile_axis >= 0;
  const auto& [extent, stride, reduced] = walk.axes[walk.lane_axis];
  const Dim vectors = tiled ? CeilDiv(extent, lanes) : FloorDiv(extent, lanes);

  Axes outer;
  for (int axis = 0; axis < std::ssize(walk.axes); ++axis) {
    if (axis != walk.lane_axis && axis != walk.tile_axis)
      outer.push_back(walk.axes[axis]);
  }
  const int64_t tasks = shared ? Hint(evaluator.schedule().tasks) : 1;
  // Short rows are not worth the code.
  const int64_t unroll =
      evaluator.HasCostlyWork() && Hint(vectors) >= 8 ? 4 : 1;
  const auto [units, chunk] =
      ChooseUnits(outer, vectors, tasks > 1 ? 4 * tasks : 1, unroll,
                  tiled ? std::optional(64 / lanes) : std::nullopt);
  const size_t merged = units.size() - 1;
  const Dim& chunks = units.back();

  const auto row = [&](const Index& start, const Index& piece) {
    const Index end =
        chunks == 1 ? vectors : indexer.Min((piece + 1) * chunk, vectors);
    if (!tiled) {
      const auto vector = [&](const Index& v) {
        body(start + (v * lanes + Index::Lanes(lanes)) * stride);
      };
      indexer.For(piece * FloorDiv(chunk, unroll), indexer.Div(end, unroll),
                  [&](const Index& turn) {
                    evaluator.Unroll(unroll, [&](size_t i) {
                      vector(turn * unroll + static_cast<int64_t>(i));
                    });
                  });
      indexer.For(vectors - Mod(vectors, unroll), end, vector);
      if (Mod(extent, lanes) == 0) return;
      return indexer.IfLess(chunks - 2, piece, [&] {
        indexer.ForTail(extent, lanes, [&](const Index& tail) {
          body(start + tail * stride);
        });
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
        for (const auto& [first, step] :
             TransposableLoads(corner, across.stride, probe))
          first.memory->LoadTransposed(first.offset, step);
        for (int i = 0; i < lanes; ++i) body(corner + i * across.stride);
      });
    });
  };

  const auto [begin, end] = shared ? evaluator.Share(Product(units))
                                   : std::pair<Index, Index>(0, Product(units));
  indexer.For(begin, end, [&](const Index& unit) {
    const Position position = indexer.Locate(unit, units);
    Index start;
    for (size_t axis = 0; axis < merged; ++axis)
      start = start + position[axis] * outer[axis].stride;
    Nest(indexer, outer, merged, start,
         [&](const Index& flat) { row(flat, position.back()); });
  });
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

void ForEachVector(Evaluator& evaluator, const Walk& walk, bool shared,
                   Prober probe,
                   absl::FunctionRef<void(const Index& flat)> body) {
  const auto loops = [&](const Walk& chosen) {
    EmitLoops(evaluator, chosen, shared, probe, body);
  };
  if (walk.tile_axis < 0) return loops(walk);
  // Open extents may turn out too short for a square.
  const Dim side =
      Min(walk.axes[walk.lane_axis].extent, walk.axes[walk.tile_axis].extent);
  evaluator.indexer().IfLess(
      side, evaluator.lanes(), [&] { loops({walk.axes, walk.lane_axis}); },
      [&] { loops(walk); });
}

void StageBox(Evaluator& evaluator, prim::Id id, const Position& origin,
              const Dims& box, Memory& memory) {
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
