// weldnn inspect

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "base/file.h"
#include "base/status.h"
#include "runtime/sizing.h"
#include "tools/cli/commands.h"
#include "tools/cli/report.h"
#include "tools/cli/report_html.h"

namespace weldnn::cli {
namespace {

std::vector<std::string> TargetsIn(const weld::Reader& file) {
  std::vector<std::string> targets = file.targets();
  targets.erase(std::ranges::unique(targets).begin(), targets.end());
  return targets;
}

// Nothing is run, so a file for another CPU will do.
absl::StatusOr<std::vector<Program>> StoredPrograms(
    const weld::Reader& file, const CompilerFlags& compiler) {
  size_t index = file.Choose(HostInstructionSet()).value_or(0);
  if (!compiler.targets.empty()) {
    const std::vector<std::string> targets = file.targets();
    index = std::ranges::find(targets, compiler.targets[0]) - targets.begin();
    if (index == targets.size()) {
      return Invalid("the file has no code for ", compiler.targets[0],
                     "; it has ", absl::StrJoin(TargetsIn(file), ", "));
    }
  }
  WELDNN_ASSIGN_OR_RETURN(const auto pool, ThreadPool::Create(0));
  return file.ReadAllLike(index, *pool);
}

// What a call with these shapes would run.
absl::StatusOr<Program> ProgramAt(const std::vector<Program>& programs,
                                  const Shapes& shapes) {
  const std::vector<absl::Span<const int64_t>> views(shapes.begin(),
                                                     shapes.end());
  absl::Status refusal;
  for (const Program& program : programs) {
    const absl::StatusOr<Sizing> sizing = Sizing::Of(program, views);
    if (sizing.ok()) return sizing->ToFixed();
    refusal.Update(sizing.status());
  }
  return At("there is no program for these sizes", refusal);
}

// The one to describe, and then any others of a .weld file.
absl::StatusOr<std::vector<Program>> ProgramsOf(const ModelFlags& flags,
                                                const Model& model,
                                                const CompilerFlags& compiler) {
  std::vector<Program> programs(1);
  if (!model.compiled) {
    WELDNN_ASSIGN_OR_RETURN(programs[0],
                            CompileForTarget(model.graph, compiler));
    return programs;
  }
  WELDNN_ASSIGN_OR_RETURN(std::vector<Program> stored,
                          StoredPrograms(*model.compiled, compiler));
  if (flags.inputs.empty() && flags.sizes.dims.empty() &&
      flags.sizes.hints.empty())
    return stored;
  WELDNN_ASSIGN_OR_RETURN(programs[0], ProgramAt(stored, model.shapes()));
  return programs;
}

absl::StatusOr<std::string> EffectOfBFloat16(const Model& model,
                                             const Program& program,
                                             const CompilerFlags& compiler) {
  if (model.compiled) return "bf16 changes nothing: the model is compiled";
  if (MultipliesBFloat16(program))
    return "bf16, in the kernels whose kind ends in bfloat16";
  WELDNN_ASSIGN_OR_RETURN(const std::vector<Target> targets,
                          TargetsOf(compiler));
  if (targets[0].MultipliesBFloat16())
    return "bf16 changes nothing: no product would gain by it";
  return absl::StrCat("bf16 changes nothing: ", program.target,
                      " has no bfloat16 instructions");
}

}  // namespace

absl::Status Inspect(const ModelFlags& model_flags,
                     const CompilerFlags& compiler, const InspectFlags& flags) {
  WELDNN_RETURN_IF_ERROR(CheckIsNotModel(model_flags, flags.html, "--html"));
  WELDNN_ASSIGN_OR_RETURN(const Model model, LoadModel(model_flags));
  WELDNN_ASSIGN_OR_RETURN(const std::vector<Program> programs,
                          ProgramsOf(model_flags, model, compiler));
  const Program& program = programs[0];
  ProgramReport report = Describe(program, compiler.options.threads);
  if (model.compiled) report.targets = TargetsIn(*model.compiled);
  if (compiler.options.precision == Precision::kBFloat16) {
    WELDNN_ASSIGN_OR_RETURN(report.precision,
                            EffectOfBFloat16(model, program, compiler));
  }
  for (const Program& other : absl::MakeSpan(programs).subspan(1))
    report.others.push_back(Describe(other, compiler.options.threads));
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
