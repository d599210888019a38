// weldnn compile

#include <algorithm>
#include <cstdio>
#include <string>
#include <utility>
#include <vector>

#include "api/driver/wasm/folder.h"
#include "api/driver/weld_file.h"
#include "base/file.h"
#include "base/status.h"
#include "tools/cli/commands/commands.h"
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

void TellOfUnserved(std::string_view result,
                    const std::vector<std::string>& calls) {
  if (calls.empty()) return;
  Notice(absl::StrCat(
      "the ", result, " has no program for ", calls[0],
      calls.size() > 1 ? ", nor for " + FormatCount(std::ssize(calls) - 1,
                                                    "other valid call")
                       : "",
      "; to serve such sizes, compile with them as --hint or --dim"));
}

Unserved Write(Model model, const CompilerFlags& compiler, bool is_wasm,
               const CompileFlags& flags) {
  const std::filesystem::path path = flags.output;
  CompilerOptions options = compiler.options;
  const ProgressLine progress(options);
  if (model.staged) {
    Unserved unserved =
        CompileStagesToWasm(std::get<onnx::ModelDef>(model.staged->content),
                            model.open.inputs, path, options);
    WELDNN_RETURN_IF_ERROR(model.staged->Locate(unserved.status()));
    return unserved;
  }
  if (is_wasm)
    return CompileWasm(model.open, std::move(model.graph), path, options);
  WELDNN_ASSIGN_OR_RETURN(const std::vector<Target> targets,
                          TargetsOf(compiler));
  return CompileWeld(model.open, std::move(model.graph), path, targets, options,
                     CacheOf(compiler), flags.file);
}

}  // namespace

absl::Status Compile(const ModelFlags& model_flags,
                     const CompilerFlags& compiler, const CompileFlags& flags) {
  const bool is_wasm =
      std::ranges::count(compiler.targets, kWasmTargetName) > 0;
  WELDNN_RETURN_IF_ERROR(CheckIsNotModel(model_flags, flags.output, "-o"));
  WELDNN_ASSIGN_OR_RETURN(
      Model model,
      LoadModel(model_flags, {.may_stage = is_wasm && !flags.stage}));
  WELDNN_RETURN_IF_ERROR(CheckHasGraph(model_flags, model, "to compile"));
  if (flags.stage) {
    CompilerOptions options = compiler.options;
    options.ports = model.graph.ports;
    if (is_wasm) return Emit(model.graph.graph, ForWasm(options), flags);
    WELDNN_ASSIGN_OR_RETURN(const std::vector<Target> targets,
                            TargetsOf(compiler));
    options.target = targets.front();
    return Emit(model.graph.graph, options, flags);
  }
  WELDNN_ASSIGN_OR_RETURN(const std::vector<std::string> unserved,
                          Write(std::move(model), compiler, is_wasm, flags));
  TellOfUnserved(is_wasm ? "folder" : "file", unserved);
  return absl::OkStatus();
}

}  // namespace weldnn::cli
