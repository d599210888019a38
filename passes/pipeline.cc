#include "passes/pipeline.h"

#include <memory>
#include <utility>

#include "base/status.h"
#include "graph/reference/computable.h"
#include "ops/validate.h"
#include "passes/decompose/decompose.h"
#include "passes/fuse/insert_copies.h"
#include "passes/operators/fold_operators.h"
#include "passes/operators/idioms.h"
#include "passes/operators/limits.h"
#include "passes/pack/fold_constants.h"
#include "passes/pack/pack_weights.h"
#include "passes/rewrite/attention.h"
#include "passes/rewrite/common_subexpressions.h"
#include "passes/rewrite/flatten_contractions.h"
#include "passes/rewrite/fold_padding.h"
#include "passes/rewrite/fold_scales.h"
#include "passes/rewrite/layout.h"
#include "passes/rewrite/share_concats.h"
#include "passes/rewrite/simplify.h"
#include "passes/rewrite/split_reductions.h"

namespace weldnn::passes {
namespace {

absl::StatusOr<prim::Graph> Optimize(prim::Graph graph,
                                     const PipelineOptions& options,
                                     JobRunner run_jobs) {
  graph = MergeCommonSubexpressions(AssignLayout(graph));
  if (options.fusion.across_operators) graph = FoldScales(FoldPadding(graph));
  graph = Simplify(FlattenContractions(graph));
  if (options.fusion.across_operators) graph = FindAttention(graph);
  graph = SplitReductions(ShareConcats(graph));
  // Layers that share a weight share its packing too.
  graph = MergeCommonSubexpressions(
      PackWeights(graph, options.fusion.target, options.allow_winograd));
  WELDNN_ASSIGN_OR_RETURN(graph, FoldConstants(graph, run_jobs));
  for (prim::Node& node : graph.nodes) {
    if (auto* loop = std::get_if<prim::Loop>(&node.primitive)) {
      WELDNN_ASSIGN_OR_RETURN(prim::Graph body,
                              Optimize(*loop->body, options, run_jobs));
      loop->body = std::make_shared<prim::Graph>(std::move(body));
    }
  }
  return InsertCopies(graph);
}

}  // namespace

absl::StatusOr<prim::FusedGraph> RunPipeline(const Graph& graph,
                                             const PipelineOptions& options,
                                             JobRunner run_jobs) {
  for (const Node& node : graph.nodes)
    WELDNN_RETURN_IF_ERROR(CheckComputable(graph, node));
  WELDNN_ASSIGN_OR_RETURN(Graph folded, FoldOperators(graph));
  if (options.fusion.across_operators)
    folded = ReplaceIdioms(std::move(folded));
  WELDNN_RETURN_IF_ERROR(CheckOperators(folded));
  prim::Graph decomposed = Decompose(folded);
  WELDNN_RETURN_IF_ERROR(CheckPadding(decomposed, folded));
  WELDNN_ASSIGN_OR_RETURN(prim::Graph optimized,
                          Optimize(std::move(decomposed), options, run_jobs));
  prim::FusedGraph fused = Fuse(std::move(optimized), options.fusion);
  for (const Node& node : folded.nodes) {
    fused.operators.push_back(Describe(node.op, node.label));
  }
  return fused;
}

}  // namespace weldnn::passes
