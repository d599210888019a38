// Fixes the open sizes that later passes need as numbers:
//
// - a conv's channels and the extents of its filter;
// - a pool's window, unless that is the whole of its axis, and its channels,
//   unless the window is the whole image;
// - the channels of a batch or group norm that takes its own statistics, or of
//   its gradient;
// - the directions and hidden sizes of a recurrent layer's operands.
//
// Each symbol in such a size becomes its hint, behind a guard.

#ifndef WELDNN_PASSES_OPERATORS_SETTLE_SIZES_H_
#define WELDNN_PASSES_OPERATORS_SETTLE_SIZES_H_

#include <vector>

#include "absl/status/statusor.h"
#include "base/constraint.h"
#include "base/dim.h"
#include "graph/graph.h"

namespace weldnn::passes {

// `stated` has the symbols as they were before MergeSizes. The guards that are
// appended are in those, and hold at their hints. It is an error if a symbol
// that must be fixed has no hint.
//
// In the result, every extent is at least 1 at the hints, which are changed if
// they must be. An open graph loses its dead nodes.
absl::StatusOr<Graph> SettleSizes(Graph graph, const Symbols& stated,
                                  std::vector<Constraint>& guards);

}  // namespace weldnn::passes

#endif  // WELDNN_PASSES_OPERATORS_SETTLE_SIZES_H_
