// Values that are quicker to compute again, into scratch, than to get a kernel
// of their own.

#ifndef WELDNN_PASSES_FUSE_SMALL_VALUES_H_
#define WELDNN_PASSES_FUSE_SMALL_VALUES_H_

#include <cstdint>
#include <vector>

#include "graph/prim/graph.h"

namespace weldnn::passes {

// Each range of tasks computes such a value anew.
inline constexpr int64_t kMaxHoistedElements = 4096;

bool IsSmall(const prim::Node& node);

// By node, whether it follows from open sizes and constants alone, with no
// loops. At fixed sizes it would be a constant.
std::vector<bool> FindSizeArithmetic(const prim::Graph& graph);

}  // namespace weldnn::passes

#endif  // WELDNN_PASSES_FUSE_SMALL_VALUES_H_
