// weldnn compile

#include <algorithm>
#include <cstdio>
#include <string>
#include <vector>

#include "api/driver/wasm_folder.h"
#include "api/driver/weld_file.h"
#include "base/file.h"
#include "base/status.h"
#include "tools/cli/commands.h"
#include "tools/cli/progress.h"

namespace weldnn::cli {
namespace {

absl::Status Emit(const Graph& graph, const CompilerOptions& options,
                  const CompileFlags& flags) {
  WELDNN_ASSIGN_OR_RETURN(const std::string text,
                          CompileToText(graph, options, *flags.stage));
  if (!flags.output.empty() && flags.output != "-") {
    return WriteFile(flags.output, {text});
  }
  std::fwrite(text.data(), 1, text.size(), stdout);
  return absl::OkStatus();
}

}  // namespace

absl::Status Compile(const ModelFlags& model_flags,
                     const CompilerFlags& compiler, const CompileFlags& flags) {
  WELDNN_RETURN_IF_ERROR(CheckIsNotModel(model_flags, flags.output, "-o"));
  WELDNN_ASSIGN_OR_RETURN(const Model model, LoadModel(model_flags));
  WELDNN_RETURN_IF_ERROR(CheckHasGraph(model_flags, model, "to compile"));
  CompilerOptions options = compiler.options;
  if (std::ranges::count(compiler.targets, kWasmTargetName) > 0) {
    if (flags.stage) return Emit(*model.graph(), ForWasm(options), flags);
    ProgressLine progress(options);
    return CompileWasm(*model.graph(), flags.output, options);
  }
  WELDNN_ASSIGN_OR_RETURN(const std::vector<Target> targets,
                          TargetsOf(compiler));
  if (flags.stage) {
    options.target = targets.front();
    return Emit(*model.graph(), options, flags);
  }
  ProgressLine progress(options);
  return CompileWeld(*model.graph(), flags.output, targets, options,
                     CacheOf(compiler));
}

}  // namespace weldnn::cli
