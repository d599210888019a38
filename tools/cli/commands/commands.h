// The commands of the `weldnn` program, which docs/cli.md describes. They print
// their results to stdout, and return an error for main to print.

#ifndef WELDNN_TOOLS_CLI_COMMANDS_COMMANDS_H_
#define WELDNN_TOOLS_CLI_COMMANDS_COMMANDS_H_

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "api/driver/driver.h"
#include "tools/cli/loading/compiler.h"
#include "tools/cli/loading/model.h"
#include "tools/cli/measuring/timing.h"
#include "weldnn/offline.h"

namespace weldnn::cli {

struct RunFlags {
  std::vector<std::string> outputs;  // None means all.
  std::filesystem::path output_dir;  // Empty: write nothing.
  bool verify = false;
};

struct BenchFlags {
  TimingPlan plan;
  bool profile = false;
  bool json = false;
  std::filesystem::path trace;  // Empty: write none.
};

struct InspectFlags {
  bool json = false;
  std::filesystem::path html;  // Empty: write none.
  double seconds = 1;          // For the page's times.
};

struct LimitsFlags {
  bool json = false;
};

struct CompileFlags {
  std::optional<Stage> stage;    // With none, a .weld file is written.
  std::filesystem::path output;  // For a stage, empty or "-" is stdout.
  FileOptions file;
};

absl::Status Demo(const CompilerFlags& compiler);
absl::Status Run(const ModelFlags& model_flags, const CompilerFlags& compiler,
                 const RunFlags& flags);
absl::Status Bench(const ModelFlags& model_flags, const CompilerFlags& compiler,
                   const BenchFlags& flags);
absl::Status Inspect(const ModelFlags& model_flags,
                     const CompilerFlags& compiler, const InspectFlags& flags);
absl::Status Limits(int threads, const LimitsFlags& flags);
absl::Status Compile(const ModelFlags& model_flags,
                     const CompilerFlags& compiler, const CompileFlags& flags);

}  // namespace weldnn::cli

#endif  // WELDNN_TOOLS_CLI_COMMANDS_COMMANDS_H_
