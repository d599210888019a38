// The compiler as the command line uses it: with the user's cache, and with
// progress on a terminal.

#ifndef WELDNN_TOOLS_CLI_LOADING_COMPILER_H_
#define WELDNN_TOOLS_CLI_LOADING_COMPILER_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "api/cache/cache.h"
#include "api/driver/driver.h"
#include "tools/cli/loading/model.h"

namespace weldnn::cli {

struct CompilerFlags {
  CompilerOptions options;
  bool use_cache = true;
  std::vector<std::string> targets;  // None means the host.
};

// One that cannot be used gets a notice, and is then no cache.
CacheOptions CacheOf(const CompilerFlags& flags);

absl::StatusOr<std::vector<Target>> TargetsOf(const CompilerFlags& flags);

// For the first of the targets, which need not be this CPU.
absl::StatusOr<Program> CompileForTarget(const ModelGraph& model,
                                         const CompilerFlags& flags);

}  // namespace weldnn::cli

#endif  // WELDNN_TOOLS_CLI_LOADING_COMPILER_H_
