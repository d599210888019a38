// weldnn inspect

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "base/file.h"
#include "base/status.h"
#include "tools/cli/commands.h"
#include "tools/cli/report.h"
#include "tools/cli/report_html.h"

namespace weldnn::cli {
namespace {

// Nothing is run, so a file for another CPU will do.
absl::StatusOr<Program> StoredProgram(const weld::Reader& file,
                                      const CompilerFlags& compiler) {
  size_t index = file.Choose(HostInstructionSet()).value_or(0);
  if (!compiler.targets.empty()) {
    const std::vector<std::string> targets = file.targets();
    index = std::ranges::find(targets, compiler.targets[0]) - targets.begin();
    if (index == targets.size()) {
      return Invalid("the file has no code for ", compiler.targets[0],
                     "; it has ", absl::StrJoin(targets, ", "));
    }
  }
  WELDNN_ASSIGN_OR_RETURN(const auto pool, ThreadPool::Create(0));
  return file.Read(index, *pool);
}

}  // namespace

absl::Status Inspect(const ModelFlags& model_flags,
                     const CompilerFlags& compiler, const InspectFlags& flags) {
  WELDNN_RETURN_IF_ERROR(CheckIsNotModel(model_flags, flags.html, "--html"));
  WELDNN_ASSIGN_OR_RETURN(const Model model, LoadModel(model_flags));
  WELDNN_ASSIGN_OR_RETURN(const Program program,
                          model.compiled()
                              ? StoredProgram(*model.compiled(), compiler)
                              : CompileForTarget(*model.graph(), compiler));
  ProgramReport report = Describe(program, compiler.options.threads);
  if (model.compiled()) report.targets = model.compiled()->targets();
  if (!flags.html.empty()) {
    WELDNN_RETURN_IF_ERROR(WriteFile(
        flags.html,
        {ToHtml(model_flags.path.filename().string(), program, report)}));
    if (!flags.json) return absl::OkStatus();
  }
  flags.json ? PrintJson(report) : PrintText(report);
  return absl::OkStatus();
}

}  // namespace weldnn::cli
