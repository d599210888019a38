// What a helper is asked to compile, as bytes: a graph in graph JSON, what that
// cannot say, and the weights. Both sides are of one version, and the helper
// trusts its embedder.

#ifndef WELDNN_API_SANDBOX_REQUEST_H_
#define WELDNN_API_SANDBOX_REQUEST_H_

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "api/driver/driver.h"
#include "graph/graph.h"
#include "weldnn/buffer.h"

namespace weldnn::sandbox {

struct Request {
  Graph graph;
  // For the host, and with ports. Its `weights` and `on_progress` stay behind.
  CompilerOptions options;
  bool shares_weights = false;  // Whether to pack them as for a WeightStore.
  // Of the context's cap.
  int64_t used_bytes = 0;
  int64_t free_bytes = 0;
};

// In parts, so that no weight is copied.
absl::StatusOr<std::vector<Buffer>> Encode(Request request);
// Its constants refer to `bytes`.
absl::StatusOr<Request> Decode(const Buffer& bytes);

}  // namespace weldnn::sandbox

#endif  // WELDNN_API_SANDBOX_REQUEST_H_
