// What must hold of any graph that a reader returns.

#ifndef WELDNN_TESTS_FUZZ_CHECK_GRAPH_H_
#define WELDNN_TESTS_FUZZ_CHECK_GRAPH_H_

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "base/dim.h"
#include "graph/graph.h"
#include "tests/fuzz/draw.h"

namespace weldnn::fuzz {

// Of all the tensors of a graph that is evaluated.
inline constexpr int64_t kMaxElements = 4000;

using Feed = std::map<std::string, Tensor>;

// Whether it has no more than those, with an extent of 0 counted as 1.
bool IsSmall(const Shape& shape);

// Verifies the graph as it is and at `sizes`, if it takes them. There it is
// also evaluated, which shows the sanitizers any shape that validation should
// have refused. Gives kResourceExhausted if it is too large for that.
absl::StatusOr<std::vector<Tensor>> VerifyAndEvaluate(const Graph& graph,
                                                      const Sizes& sizes,
                                                      const Feed& feed);

// The same for a drawn call. Returns the reader's status.
absl::Status CheckGraph(const absl::StatusOr<Graph>& graph, Draw& draw);

// Ends the process if a graph for open sizes has given another result than the
// one for the call's numbers. What is not finite in either is passed over.
void CheckAgree(const Tensor& open, const Tensor& fixed);

}  // namespace weldnn::fuzz

#endif  // WELDNN_TESTS_FUZZ_CHECK_GRAPH_H_
