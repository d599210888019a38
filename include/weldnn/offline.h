// Compiling a graph into a .weld file, which runs with no compiler: through
// Context::Load, or a Session if its sizes are open. docs/weld-files.md has the
// targets.

#ifndef WELDNN_OFFLINE_H_
#define WELDNN_OFFLINE_H_

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "weldnn/buffer.h"
#include "weldnn/context.h"
#include "weldnn/graph.h"

namespace weldnn {

struct FileOptions {
  // On, the file holds each weight once for all its targets, as the graph has
  // it. Loading then packs them, into memory that no other process shares.
  bool compact = false;
};

// The file appears whole or not at all, and the same arguments give the same
// bytes. It is an error if a size of the graph cannot be left open.
absl::Status CompileToFile(const Graph& graph,
                           const std::filesystem::path& path,
                           const std::vector<std::string>& targets = {"host"},
                           const CompileOptions& options = {},
                           const FileOptions& file = {});

// The bytes of that file, for Context::LoadFromMemory or Session::FromWeld.
absl::StatusOr<Buffer> CompileToMemory(
    const Graph& graph, const std::vector<std::string>& targets = {"host"},
    const CompileOptions& options = {}, const FileOptions& file = {});

}  // namespace weldnn

#endif  // WELDNN_OFFLINE_H_
