#include "codegen/kernels/tiled/matmul.h"

#include <vector>

#include "codegen/kernels/tiled/blocks.h"
#include "codegen/kernels/tiled/narrow_weights.h"

namespace weldnn::codegen::tiled {

WaitingSums::WaitingSums(const Layer& layer)
    : memory_(layer.evaluator.AllocateScratch(
          layer.node.type.data_type,
          {UpperBound(layer.tiling.block_panels),
           CeilDiv(UpperBound(layer.tiling.band_lines), layer.tiling.rows),
           layer.tiling.rows, layer.tiling.panel})) {}

Position WaitingSums::PlaceOf(const Tile& tile, size_t sum) {
  const std::vector<Index>& columns = tile.registers.columns;
  return {tile.panel - tile.band.first_panel, tile.rows.number,
          static_cast<int64_t>(sum / columns.size()),
          columns[sum % columns.size()]};
}

void WaitingSums::Store(const Tile& tile, const Values& sums) {
  for (size_t i = 0; i < sums.size(); ++i)
    memory_.Store(PlaceOf(tile, i), sums[i]);
}

Values WaitingSums::Load(const Tile& tile) {
  Values sums(tile.registers.rows * tile.registers.columns.size());
  for (size_t i = 0; i < sums.size(); ++i)
    sums[i] = memory_.Load(PlaceOf(tile, i));
  return sums;
}

Values Multiply(Layer& layer, const Tile& tile, WaitingSums* waiting) {
  const auto& [band, rows, group, panel, registers] = tile;
  const prim::Contraction& work = layer.work;
  Evaluator& evaluator = layer.evaluator;
  Indexer& indexer = layer.indexer;
  const Dim depth = layer.parts == 1 ? work.depth : layer.tiling.part_depth;
  const auto step_of = [&](const Index& k) {
    return (band.part * depth + k).Within(0, work.depth - 1);
  };
  const auto input = [&](int row, const Index& k) {
    return layer.Input(
        layer.InBatch(band.batch, {rows.places[row].first, step_of(k)}));
  };
  if (work.block_steps > 0) {
    std::vector<Index> lines;
    for (const auto& [line, place] : rows.places) lines.push_back(line);
    const auto prefetch = [&](const Index& word, int64_t count) {
      layer.Prefetch({panel, 0, 0}, rows, word, count);
    };
    return MultiplyBlocks(evaluator, registers,
                          {lines, panel, input, prefetch});
  }
  if (rows.is_only() && work.packed &&
      HasScaledWords(evaluator, layer.weights)) {
    return MultiplyScaledWords(evaluator, layer.weights,
                               layer.InBatch(band.batch, {panel}), registers,
                               [&](const Index& k) { return input(0, k); });
  }

  const auto place_of = [&](const Index& step, const Index& column) {
    const Index k = step_of(step);
    return layer.InBatch(
        band.batch, work.packed
                        ? Position{panel, k, column}
                        : Position{k, panel * layer.tiling.panel + column});
  };
  const auto weight = [&](const Index& k, const Index& column) {
    return layer.Weights(place_of(k, column));
  };
  const auto prefetch = [&](const Index& k, int64_t count) {
    layer.Prefetch(place_of(0, 0), rows, k, count);
  };
  Values sums = registers.Zeros(evaluator.emitter());
  if (waiting != nullptr) {
    sums = evaluator.emitter().If(
        Equal(indexer.Emit(band.part), 0), [&] { return sums; },
        [&] { return waiting->Load(tile); });
  }
  const auto add = [&](const Dim& steps) {
    return registers.Accumulate(indexer, sums, steps,
                                {input, weight, prefetch});
  };
  const Dim last = work.depth - (layer.parts - 1) * depth;
  if (last == depth) return add(depth);
  return evaluator.emitter().If(
      indexer.Emit(band.part) < indexer.Emit(layer.parts - 1),
      [&] { return add(depth); }, [&] { return add(last); });
}

}  // namespace weldnn::codegen::tiled
