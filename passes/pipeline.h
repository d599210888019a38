// Runs the passes in order.

#ifndef WELDNN_PASSES_PIPELINE_H_
#define WELDNN_PASSES_PIPELINE_H_

#include "absl/status/statusor.h"
#include "base/allocator.h"
#include "base/parallel.h"
#include "graph/graph.h"
#include "graph/prim/kernel.h"
#include "passes/fuse/fusion.h"

namespace weldnn::passes {

class WeightStore;

struct PipelineOptions {
  FusionOptions fusion;
  // Each conv is a plain sum of its own products.
  bool strict = false;
  bool allow_bfloat16 = false;
  // Of the programs for other sizes, if there may be any.
  WeightStore* weights = nullptr;
  Allocator allocate_weights = Buffer::Allocate;
  // Checks the graph after each pass. A fault is a kInternal that names the
  // pass.
  bool verify = false;
};

// The result's constraints are the graph's own and the guards of SettleSizes,
// all in the graph's symbols. With those symbols' bounds they imply what the
// result assumes: its symbols are some of them by name, maybe with narrower
// bounds and other hints.
absl::StatusOr<prim::FusedGraph> RunPipeline(const Graph& graph,
                                             const PipelineOptions& options,
                                             JobRunner run_jobs);

// Only cuts the graph into kernels: nothing is folded, and no sum reordered.
absl::StatusOr<prim::FusedGraph> FuseAsItIs(const prim::Graph& graph,
                                            const PipelineOptions& options);

}  // namespace weldnn::passes

#endif  // WELDNN_PASSES_PIPELINE_H_
