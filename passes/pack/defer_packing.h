// Undoes FoldConstants for a compact file. That holds each weight as the model
// has it, which is the same for every target, and a graph that packs it when
// the file is loaded.

#ifndef WELDNN_PASSES_PACK_DEFER_PACKING_H_
#define WELDNN_PASSES_PACK_DEFER_PACKING_H_

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "graph/prim/graph.h"
#include "passes/pack/weight_store.h"
#include "weldnn/buffer.h"

namespace weldnn::passes {

// A step's code and record take a few KB, so it pays only for larger values.
inline constexpr int64_t kLeastDeferredBytes = 16 << 10;

struct DeferredPacking {
  // It has no inputs. Unless products are fused with sums, its outputs have the
  // very bits of the `weights`.
  prim::Graph graph;
  std::vector<Buffer> weights;
};

// For those of the `constants` that are worth it, each once and in their order.
absl::StatusOr<DeferredPacking> DeferPacking(
    absl::Span<const Buffer> constants, const WeightStore& store,
    int64_t least_bytes = kLeastDeferredBytes);

}  // namespace weldnn::passes

#endif  // WELDNN_PASSES_PACK_DEFER_PACKING_H_
