// weldnn compile

#include <algorithm>
#include <cstdio>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_join.h"
#include "api/driver/wasm_folder.h"
#include "api/driver/weld_file.h"
#include "base/file.h"
#include "base/status.h"
#include "tools/cli/commands.h"
#include "tools/cli/print.h"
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

absl::Status CheckFitsWasm(const ModelGraph& model) {
  std::vector<std::string> open;
  for (const auto& [name, options] : SymbolsOf(model.ports.inputs))
    open.push_back(name);
  if (!open.empty()) {
    return Invalid("WebAssembly needs fixed sizes; set them with --dim ",
                   absl::StrJoin(open, "=N --dim "), "=N");
  }
  if (model.ports.outputs.size() != model.graph.outputs.size())
    return Invalid("an output is empty, which WebAssembly does not allow");
  return absl::OkStatus();
}

void TellOfUnserved(const std::vector<std::string>& calls) {
  if (calls.empty()) return;
  Notice(absl::StrCat(
      "the file has no program for ", calls[0],
      calls.size() > 1 ? ", nor for " + FormatCount(std::ssize(calls) - 1,
                                                    "other valid call")
                       : "",
      "; to serve such sizes, compile with them as --hint or --dim"));
}

}  // namespace

absl::Status Compile(const ModelFlags& model_flags,
                     const CompilerFlags& compiler, const CompileFlags& flags) {
  WELDNN_RETURN_IF_ERROR(CheckIsNotModel(model_flags, flags.output, "-o"));
  WELDNN_ASSIGN_OR_RETURN(Model model, LoadModel(model_flags));
  WELDNN_RETURN_IF_ERROR(CheckHasGraph(model_flags, model, "to compile"));
  const Graph& graph = model.graph.graph;
  CompilerOptions options = compiler.options;
  if (std::ranges::count(compiler.targets, kWasmTargetName) > 0) {
    WELDNN_RETURN_IF_ERROR(CheckFitsWasm(model.graph));
    if (flags.stage) return Emit(graph, ForWasm(options), flags);
    ProgressLine progress(options);
    return CompileWasm(graph, flags.output, options);
  }
  WELDNN_ASSIGN_OR_RETURN(const std::vector<Target> targets,
                          TargetsOf(compiler));
  if (flags.stage) {
    options.target = targets.front();
    options.ports = model.graph.ports;
    return Emit(graph, options, flags);
  }
  const auto write = [&] {
    const ProgressLine progress(options);
    return CompileWeld(model.open, std::move(model.graph), flags.output,
                       targets, options, CacheOf(compiler));
  };
  WELDNN_ASSIGN_OR_RETURN(const std::vector<std::string> unserved, write());
  TellOfUnserved(unserved);
  return absl::OkStatus();
}

}  // namespace weldnn::cli
