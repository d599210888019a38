#include "codegen/kernels/tiled/results.h"

#include <algorithm>
#include <vector>

#include "codegen/evaluation/probe.h"
#include "codegen/kernels/strips.h"

namespace weldnn::codegen::tiled {
namespace {

Value Narrow(Value x, int lanes) {
  return x.lanes() == lanes
             ? x
             : Shuffle(x, x,
                       lanes == 1 ? std::vector<int64_t>{0}
                                  : Index::Lanes(lanes).offsets().numbers());
}

}  // namespace

Position Results::At(int row, const Index& column) const {
  const Band& band = tile_.band;
  const auto& [line, x] = tile_.rows.places[row];
  if (layer_.conv == nullptr)
    return layer_.InBatch(band.batch, {line, first_column_ + column});
  return {band.batch, band.phases[0].Result(line), band.phases[1].Result(x),
          first_column_ + column};
}

void Results::Prefetch(int64_t width) const {
  const int rows = tile_.registers.rows;
  if (rows == 1 || Hint(layer_.node.type.byte_size()) <
                       evaluator_.emitter().target().l2_bytes / 2)
    return;
  const std::vector<Access> first = ProbeOutputs(evaluator_, At(0, 0));
  const std::vector<Access> second = ProbeOutputs(evaluator_, At(1, 0));
  const auto is_shared = [&](const Access& access) {
    const auto same = [&](const Access& other) {
      return other.memory == access.memory && other.offset == access.offset;
    };
    return std::ranges::any_of(first, same) &&
           std::ranges::any_of(second, same);
  };
  for (int row = 0; row < rows; ++row) {
    for (const Access& access : ProbeOutputs(evaluator_, At(row, 0))) {
      if ((access.kind != Access::Kind::kLoad &&
           access.kind != Access::Kind::kStore) ||
          is_shared(access))
        continue;
      for (int64_t column = 0; column < width; column += kLine)
        access.memory->Prefetch(access.offset + column);
    }
  }
}

void Results::Store(const Values& sums, int64_t width) const {
  const std::vector<Index> columns = Index::Vectors(width, evaluator_.lanes());
  evaluator_.Unroll(sums.size(), [&](size_t i) {
    const Index& column = columns[i % columns.size()];
    StoreInside(At(static_cast<int>(i / columns.size()), column),
                Narrow(sums[i], column.lanes()));
  });
}

void Results::StoreOpen(const Values& sums, const Dim& count) const {
  const RegisterTile& registers = tile_.registers;
  Memory held = evaluator_.AllocateScratch(
      layer_.node.type.data_type, {registers.rows, layer_.tiling.panel});
  auto sum = sums.begin();
  for (int row = 0; row < registers.rows; ++row) {
    for (const Index& column : registers.columns)
      held.Store({row, column}, *sum++);
  }
  CoverByVectors(evaluator_, count, count, [&](const Index& first, int width) {
    const Index column = first + Index::Lanes(width);
    for (int row = 0; row < registers.rows; ++row)
      StoreInside(At(row, column), held.Load({row, column}));
  });
}

// The last windows of some phases lie beyond the result.
void Results::StoreInside(Position position, Value sum, int axis) const {
  if (layer_.work.phases == 1 || axis == 3)
    return evaluator_.StoreOutputs(position, sum);
  const Dim& extent = layer_.node.shape()[axis];
  layer_.indexer.IfLess(position[axis], extent, [&] {
    position[axis] = position[axis].Within(0, extent - 1);
    StoreInside(position, sum, axis + 1);
  });
}

}  // namespace weldnn::codegen::tiled
