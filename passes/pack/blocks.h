// Matmuls of floats that are both dequantized by blocks of the depth. Each
// block is then summed in integers; see prim::MatMul::Blocks.

#ifndef WELDNN_PASSES_PACK_BLOCKS_H_
#define WELDNN_PASSES_PACK_BLOCKS_H_

#include <cstdint>
#include <optional>

#include "absl/functional/function_ref.h"
#include "graph/prim/builder.h"
#include "graph/prim/target.h"

namespace weldnn::passes {

// It takes an int8 input with no zero point, and constant weights of 2 to 8
// bits. `pack` gives those as floats in panels of a width.
std::optional<prim::Id> PackBlocks(
    prim::Builder& b, const prim::Node& matmul, const Target& target,
    absl::FunctionRef<prim::Id(int64_t panel)> pack);

}  // namespace weldnn::passes

#endif  // WELDNN_PASSES_PACK_BLOCKS_H_
