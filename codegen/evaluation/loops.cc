#include "codegen/evaluation/loops.h"

#include <optional>
#include <utility>
#include <vector>

#include "base/arithmetic.h"

namespace weldnn::codegen {
namespace {

using Axes = std::vector<Walk::Axis>;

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
