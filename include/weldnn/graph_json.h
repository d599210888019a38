// Reads graph JSON, which docs/graph-json.md describes.

#ifndef WELDNN_GRAPH_JSON_H_
#define WELDNN_GRAPH_JSON_H_

#include <filesystem>
#include <string_view>

#include "absl/status/statusor.h"
#include "weldnn/graph.h"

namespace weldnn {

// Weights files are looked for in the folder of `path`, and mapped. An error
// starts with `path`.
absl::StatusOr<Graph> ReadGraphJson(const std::filesystem::path& path);

// Text has no folder, so its constants must hold their own data.
absl::StatusOr<Graph> ParseGraphJson(std::string_view text);

}  // namespace weldnn

#endif  // WELDNN_GRAPH_JSON_H_
