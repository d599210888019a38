#include "passes/schedule/attention.h"

#include <algorithm>
#include <vector>

#include "base/arithmetic.h"
#include "base/dim.h"
#include "graph/prim/contraction.h"
#include "passes/schedule/tile_cycles.h"

namespace weldnn::passes {
namespace {

// An open count of queries or keys is tuned for no fewer than this: a decoder
// that starts with one token goes on to many.
constexpr int64_t kFewestTokens = 32;

// Of one head, where the open sizes are so many quarters of their hints.
double HeadCycles(const prim::Contraction& product, int64_t quarters, int rows,
                  int64_t panel, const Target& target) {
  const auto resize = [&](const Dim& size, int64_t hint) {
    if (size.is_number()) return hint;
    return std::min(std::max(hint, kFewestTokens) * quarters / 4,
                    UpperBound(size));
  };
  Work work = Work::AtHints(product);
  work.lines = resize(product.lines, work.lines);
  work.columns = resize(product.columns, work.columns);
  work.depth = resize(product.depth, work.depth);
  // A last panel steps back, or has spare columns.
  if (UpperBound(product.columns) > panel)
    work.columns = RoundUp(work.columns, panel);
  return CeilDiv(work.lines, rows) * PassCycles(work, rows, panel, target);
}

}  // namespace

prim::Schedule ScheduleAttention(const prim::Graph& body,
                                 const prim::Node& node, const Target& target,
                                 int threads) {
  const prim::Node& scores = *std::ranges::find_if(
      body.nodes, [](const prim::Node& x) { return x.Is<prim::Scores>(); });
  const prim::Contraction last = ContractionOf(body, node);
  const prim::Contraction first = ContractionOf(body, scores);
  const std::vector<int64_t> sizes =
      first.lines.is_number() && first.columns.is_number()
          ? std::vector<int64_t>{4}
          : std::vector<int64_t>{1, 4, 4, 16};
  prim::Tiling best;
  double least = kNever;
  for (int64_t vectors = 1; vectors <= kMaxVectors; ++vectors) {
    const int64_t panel = vectors * target.lanes;
    for (int rows = 1; rows <= std::min<int64_t>(MaxRows(vectors, target),
                                                 UpperBound(last.lines));
         ++rows) {
      // A product, so that each size counts by its ratios.
      double cycles = 1;
      for (const int64_t quarters : sizes) {
        cycles *= HeadCycles(first, quarters, rows, panel, target) +
                  HeadCycles(last, quarters, rows, panel, target);
      }
      if (cycles < least) {
        least = cycles;
        best = {.rows = rows, .panel = panel};
      }
    }
  }
  // Each thread that takes a part of a head stages its keys and values.
  constexpr int64_t kTasksPerThread = 4;
  const Dim bands =
      threads == 1 ? 1 : CeilDiv(kTasksPerThread * threads, last.batches);
  best.band_lines = RoundUp(CeilDiv(last.lines, bands), best.rows);
  const int parts = std::max(node.As<prim::Attention>()->parts, 1);
  return {prim::Form::kAttention,
          last.batches * Max(CeilDiv(last.lines, best.band_lines), parts),
          threads > 1, best};
}

}  // namespace weldnn::passes
