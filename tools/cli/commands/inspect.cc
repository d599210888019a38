// weldnn inspect

#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_join.h"
#include "base/file.h"
#include "base/status.h"
#include "runtime/weld/load.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/measuring/survey.h"
#include "tools/cli/page/page.h"
#include "tools/cli/report/report_json.h"
#include "tools/cli/report/report_text.h"

namespace weldnn::cli {
namespace {

std::vector<std::string> TargetsIn(const weld::Reader& file) {
  std::vector<std::string> targets = file.targets();
  targets.erase(std::ranges::unique(targets).begin(), targets.end());
  return targets;
}

// A file for another CPU will do. A compact one's weights are packed only if
// they are to `run`.
absl::StatusOr<std::vector<Program>> StoredPrograms(
    const weld::Reader& file, const CompilerFlags& compiler, bool run) {
  const absl::StatusOr<size_t> best = file.Choose(HostInstructionSet());
  size_t index = best.value_or(0);
  if (!compiler.targets.empty()) {
    const std::vector<std::string> targets = file.targets();
    index = std::ranges::find(targets, compiler.targets[0]) - targets.begin();
    if (index == targets.size()) {
      return Invalid("the file has no code for ", compiler.targets[0],
                     "; it has ", absl::StrJoin(TargetsIn(file), ", "));
    }
  }
  WELDNN_ASSIGN_OR_RETURN(const std::shared_ptr<ThreadPool> pool,
                          ThreadPool::Create(0));
  if (run && best.ok() && index == *best) return weld::ReadForHost(file, pool);
  return file.ReadAllLike(index, *pool);
}

// What a run of the model would take.
absl::StatusOr<Program> ProgramAt(const std::vector<Program>& programs,
                                  const Model& model) {
  absl::Status refusal;
  for (const Program& program : programs) {
    const absl::StatusOr<Sizing> sizing = SizingOf(program, model);
    if (sizing.ok()) return sizing->ToFixed();
    refusal.Update(sizing.status());
  }
  return At("there is no program for these sizes", refusal);
}

// The one to describe, and then any others of a .weld file.
absl::StatusOr<std::vector<Program>> ProgramsOf(const ModelFlags& flags,
                                                const Model& model,
                                                const CompilerFlags& compiler,
                                                bool run) {
  std::vector<Program> programs(1);
  if (!model.compiled) {
    WELDNN_ASSIGN_OR_RETURN(programs[0],
                            CompileForTarget(model.graph, compiler));
    return programs;
  }
  WELDNN_ASSIGN_OR_RETURN(std::vector<Program> stored,
                          StoredPrograms(*model.compiled, compiler, run));
  if (flags.inputs.empty() && flags.sizes.dims.empty() &&
      flags.sizes.hints.empty())
    return stored;
  WELDNN_ASSIGN_OR_RETURN(programs[0], ProgramAt(stored, model));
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

absl::StatusOr<ProgramReport> ReportOn(const ModelFlags& flags, Model model,
                                       const CompilerFlags& compiler,
                                       double seconds) {
  if (model.staged) {
    if (compiler.targets.empty() || compiler.targets[0] == "host")
      return DescribeStages(std::move(model), compiler, seconds);
    return Invalid(flags.path.string(),
                   ": has stages, which are compiled as they run, and so only "
                   "for the host");
  }
  WELDNN_ASSIGN_OR_RETURN(
      std::vector<Program> programs,
      ProgramsOf(flags, model, compiler, /*run=*/seconds > 0));
  ProgramReport report = Describe(programs[0], compiler.options.threads);
  if (model.compiled) report.targets = TargetsIn(*model.compiled);
  if (compiler.options.precision == Precision::kBFloat16) {
    WELDNN_ASSIGN_OR_RETURN(report.precision,
                            EffectOfBFloat16(model, programs[0], compiler));
  }
  for (const Program& other : absl::MakeSpan(programs).subspan(1))
    report.others.push_back(Describe(other, compiler.options.threads));
  if (seconds > 0) AddTimes(model, std::move(programs[0]), seconds, report);
  return report;
}

}  // namespace

absl::Status Inspect(const ModelFlags& model_flags,
                     const CompilerFlags& compiler, const InspectFlags& flags) {
  WELDNN_RETURN_IF_ERROR(CheckIsNotModel(model_flags, flags.html, "--html"));
  WELDNN_ASSIGN_OR_RETURN(
      Model model,
      LoadModel(model_flags, {.may_stage = true, .is_timed = true}));
  WELDNN_ASSIGN_OR_RETURN(const ProgramReport report,
                          ReportOn(model_flags, std::move(model), compiler,
                                   flags.html.empty() ? 0 : flags.seconds));
  if (!flags.html.empty()) {
    WELDNN_RETURN_IF_ERROR(WriteFile(
        flags.html, {ToPage(model_flags.path.filename().string(), report)}));
    if (!flags.json) return absl::OkStatus();
  }
  flags.json ? PrintJson(report) : PrintText(report);
  return absl::OkStatus();
}

}  // namespace weldnn::cli
