#include "passes/pipeline.h"

#include <functional>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "base/constraint.h"
#include "base/dim.h"
#include "base/status.h"
#include "graph/prim/verify.h"
#include "graph/reference/computable.h"
#include "graph/sizes.h"
#include "graph/verify.h"
#include "ops/validate.h"
#include "passes/decompose/decompose.h"
#include "passes/fuse/insert_copies.h"
#include "passes/operators/fold_operators.h"
#include "passes/operators/idioms.h"
#include "passes/operators/integer_products.h"
#include "passes/operators/keep_bytes.h"
#include "passes/operators/limits.h"
#include "passes/operators/merge_sizes.h"
#include "passes/operators/settle_sizes.h"
#include "passes/pack/fold_constants.h"
#include "passes/pack/pack_weights.h"
#include "passes/pack/tie_weights.h"
#include "passes/pack/weight_store.h"
#include "passes/rewrite/attention.h"
#include "passes/rewrite/common_subexpressions.h"
#include "passes/rewrite/fill_lanes.h"
#include "passes/rewrite/flatten_contractions.h"
#include "passes/rewrite/fold_padding.h"
#include "passes/rewrite/fold_scales.h"
#include "passes/rewrite/layout.h"
#include "passes/rewrite/orient_products.h"
#include "passes/rewrite/requantization.h"
#include "passes/rewrite/shape_windows.h"
#include "passes/rewrite/share_concats.h"
#include "passes/rewrite/simplify.h"
#include "passes/rewrite/split_keys.h"
#include "passes/rewrite/split_reductions.h"

namespace weldnn::passes {
namespace {

template <typename AnyGraph>
struct Pass {
  std::string_view name;
  std::function<absl::StatusOr<AnyGraph>(AnyGraph)> run;
  bool is_on = true;
};

template <typename AnyGraph>
absl::Status VerifyAfter(std::string_view pass, const AnyGraph& graph,
                         const PipelineOptions& options) {
  absl::Status status = options.verify ? Verify(graph) : absl::OkStatus();
  if (status.ok()) return status;
  return absl::InternalError(
      absl::StrCat("the graph is broken after ", pass, ": ", status.message()));
}

template <typename AnyGraph>
absl::StatusOr<AnyGraph> RunInOrder(const std::vector<Pass<AnyGraph>>& passes,
                                    AnyGraph graph,
                                    const PipelineOptions& options) {
  for (const auto& [name, run, is_on] : passes) {
    if (!is_on) continue;
    WELDNN_ASSIGN_OR_RETURN(graph, run(std::move(graph)));
    WELDNN_RETURN_IF_ERROR(VerifyAfter(name, graph, options));
  }
  return graph;
}

// Appends what it assumes to `guards`.
absl::StatusOr<Graph> RewriteOperators(const Graph& graph,
                                       const PipelineOptions& options,
                                       std::vector<Constraint>& guards,
                                       WhyFloats& why_floats) {
  const auto settle_sizes = [&](Graph x) {
    return SettleSizes(std::move(x), SymbolsOf(graph), guards);
  };
  const auto integer_products = [&](Graph x) {
    return FindIntegerProducts(std::move(x), options.fusion.target, why_floats);
  };
  const bool fuses = options.fusion.across_operators;
  const std::vector<Pass<Graph>> passes = {
      {"merge_sizes", MergeSizes},
      {"keep_bytes", KeepBytes, fuses},
      {"integer_products", integer_products, fuses},
      {"fold_operators", FoldOperators},
      {"idioms", ReplaceIdioms, fuses},
      {"settle_sizes", settle_sizes},
  };
  return RunInOrder(passes, graph, options);
}

absl::StatusOr<prim::Graph> RewritePrimitives(prim::Graph graph,
                                              const PipelineOptions& options,
                                              JobRunner run_jobs) {
  const auto pack_weights = [&](const prim::Graph& x) {
    return PackWeights(x, options.fusion.target,
                       {!options.strict, options.allow_bfloat16,
                        /*for_any_rows=*/options.weights != nullptr &&
                            options.weights->spans_sizes()});
  };
  const auto for_lanes = [&](prim::Graph (*pass)(const prim::Graph&, int)) {
    return [pass, lanes = options.fusion.target.lanes](const prim::Graph& x) {
      return pass(x, lanes);
    };
  };
  const auto fold_constants = [&](const prim::Graph& x) {
    return FoldConstants(x, run_jobs, options.weights,
                         options.allocate_weights);
  };
  const auto rewrite_loops = [&](prim::Graph x) -> absl::StatusOr<prim::Graph> {
    for (prim::Node& node : x.nodes) {
      auto* loop = std::get_if<prim::Loop>(&node.primitive);
      if (loop == nullptr) continue;
      WELDNN_ASSIGN_OR_RETURN(
          prim::Graph body, RewritePrimitives(*loop->body, options, run_jobs));
      loop->body = std::make_shared<prim::Graph>(std::move(body));
    }
    return x;
  };
  const bool fuses = options.fusion.across_operators;
  const std::vector<Pass<prim::Graph>> passes = {
      {"layout", AssignLayout},
      {"common_subexpressions", MergeCommonSubexpressions},
      {"fold_padding", FoldPadding, fuses},
      {"fold_scales", FoldScales, fuses},
      {"requantization", FoldRequantization, fuses},
      {"fill_conv_lanes", for_lanes(FillConvLanes), !options.strict},
      {"flatten_contractions", FlattenContractions},
      {"shape_windows", ShapeWindows},
      {"simplify", Simplify},
      {"attention", FindAttention, fuses},
      {"split_keys", SplitKeys, fuses},
      {"orient_products", for_lanes(OrientProducts)},
      {"fill_matmul_lanes", for_lanes(FillMatMulLanes)},
      {"share_concats", ShareConcats},
      {"split_reductions", SplitReductions},
      {"pack_weights", pack_weights},
      // Layers that share a weight share its packing too.
      {"common_subexpressions", MergeCommonSubexpressions},
      {"tie_weights", TieWeights},
      {"fold_constants", fold_constants},
      {"the passes over loops", rewrite_loops},
      {"insert_copies", InsertCopies},
  };
  return RunInOrder(passes, std::move(graph), options);
}

}  // namespace

absl::StatusOr<prim::FusedGraph> RunPipeline(const Graph& graph,
                                             const PipelineOptions& options,
                                             JobRunner run_jobs) {
  WELDNN_RETURN_IF_ERROR(VerifyAfter("building", graph, options));
  std::vector<Constraint> constraints = graph.constraints;
  WhyFloats why_floats;
  WELDNN_ASSIGN_OR_RETURN(
      const Graph folded,
      RewriteOperators(graph, options, constraints, why_floats));
  for (const Node& node : folded.nodes)
    WELDNN_RETURN_IF_ERROR(CheckComputable(folded, node));
  WELDNN_RETURN_IF_ERROR(CheckOperators(folded));

  prim::Graph primitives = Decompose(folded);
  WELDNN_RETURN_IF_ERROR(VerifyAfter("decompose", primitives, options));
  WELDNN_RETURN_IF_ERROR(CheckPadding(primitives, folded));
  WELDNN_ASSIGN_OR_RETURN(
      primitives, RewritePrimitives(std::move(primitives), options, run_jobs));

  prim::FusedGraph fused = Fuse(std::move(primitives), options.fusion);
  WELDNN_RETURN_IF_ERROR(VerifyAfter("fusion", fused, options));
  for (const Node& node : folded.nodes) {
    if (const auto reason = why_floats.find(node.results[0]);
        reason != why_floats.end())
      fused.why_floats.emplace(fused.operators.size(), reason->second);
    fused.operators.push_back(Describe(node.op, node.label));
  }
  fused.constraints = std::move(constraints);
  return fused;
}

absl::StatusOr<prim::FusedGraph> FuseAsItIs(const prim::Graph& graph,
                                            const PipelineOptions& options) {
  WELDNN_RETURN_IF_ERROR(VerifyAfter("building", graph, options));
  prim::FusedGraph fused = Fuse(InsertCopies(graph), options.fusion);
  WELDNN_RETURN_IF_ERROR(VerifyAfter("fusion", fused, options));
  return fused;
}

}  // namespace weldnn::passes
