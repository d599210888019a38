#include "codegen/kernels/tiled/layer.h"

#include "base/arithmetic.h"
#include "codegen/evaluation/loops.h"
#include "codegen/evaluation/probe.h"
#include "graph/prim/views.h"

namespace weldnn::codegen::tiled {

Layer::Layer(Evaluator& evaluator)
    : evaluator(evaluator),
      indexer(evaluator.indexer()),
      graph(evaluator.graph()),
      node(graph[AnchorOf(graph)]),
      conv(node.As<prim::Conv>()),
      input(node.operands[0]),
      weights(node.operands[1]),
      tiling(evaluator.schedule().tiling),
      work(prim::ContractionOf(graph, node)),
      parts(tiling.part_depth > 0 ? CeilDiv(work.depth, tiling.part_depth) : 1),
      per_word_(work.factors.per_word()) {}

void Layer::Stage(const Index& task, const Dim& band_tasks, const Index& batch,
                  const Index& first_line) {
  const Dims box = prim::InputBox(graph, node, tiling.band_lines);
  const Position origin =
      conv != nullptr
          ? Position{batch, first_line * conv->window[0].stride, 0, 0}
          : InBatch(batch, {first_line, 0});
  Dims spaced = box;
  // Rows a multiple of 1 KiB apart would crowd into a few cache sets.
  if (CommonFactor(box.back()) % (256 * per_word_) == 0)
    spaced.back() += kLine * per_word_;
  Dims strides = StridesOf(spaced);
  // Tiles read the input by scalars, so a few planes can stay planes.
  const prim::Id source =
      graph[input].Is<prim::Pad>() ? graph[input].operands[0] : input;
  if (conv != nullptr && per_word_ == 1 &&
      box[3].number() < evaluator.lanes() &&
      !HasContiguousRows(graph, source)) {
    strides = {0, box[2], 1, box[1] * box[2]};
  }
  Memory memory =
      evaluator.AllocateScratch(work.factors.input, box, strides).At(origin);
  evaluator.IfStartsBand(task, band_tasks, [&] {
    StageBox(evaluator, input, origin, box, memory);
  });
  staged_ = memory;
}

Value Layer::Input(const Position& position) {
  if (per_word_ > 1) return Words(input, position, staged_);
  return staged_ ? staged_->Load(position)
                 : evaluator.Evaluate(input, position);
}

Value Layer::Weights(const Position& position) const {
  return per_word_ > 1 ? Words(weights, position, std::nullopt)
                       : evaluator.Evaluate(weights, position);
}

Value Layer::Words(prim::Id id, Position position,
                   std::optional<Memory> staged) const {
  position.back() = position.back() * per_word_;
  if (staged) return staged->LoadWords(staged->OffsetOf(position));
  std::vector<Access> loads;
  Probe(evaluator, id, position, loads);
  return loads.front().memory->LoadWords(loads.front().offset);
}

void Layer::Prefetch(const Position& first, const Rows& rows, const Index& k,
                     int64_t count) const {
  if (!work.packed || tiling.rows_outermost ||
      !graph[weights].Is<prim::Input>())
    return;
  const Dim passes = CeilDiv(tiling.band_lines * work.line_rows, tiling.rows);
  Memory& memory = evaluator.MemoryOf(weights);
  const prim::Node& packed = graph[weights];
  const Dim depth = Product(Dims(
      packed.shape().begin() + (conv != nullptr ? 1 : packed.type.rank() - 2),
      packed.shape().end() - 1));
  if (passes == 1 || rows.is_all) return;
  WeightPrefetch{tiling.panel, FloorDiv(depth, parts), depth * tiling.panel,
                 passes, prim::PerWord(packed.type.data_type)}
      .Emit(memory, memory.OffsetOf(first), rows.number, k, count);
}

}  // namespace weldnn::codegen::tiled
