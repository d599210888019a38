#include "codegen/codegen.h"

#include <algorithm>
#include <map>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_join.h"
#include "base/arithmetic.h"
#include "base/status.h"
#include "codegen/kernels/kernels.h"
#include "codegen/placement.h"
#include "codegen/summary.h"
#include "graph/prim/traits.h"

namespace weldnn::codegen {
namespace {

// A KernelBody, which tells how much scratch the function needs.
auto BodyOf(const Function& function, int64_t& scratch_bytes) {
  return [&](Emitter& emitter) {
    scratch_bytes = EmitKernel(emitter, function.kernel, function.strides);
  };
}

}  // namespace

bool Function::operator<(const Function& other) const {
  const std::strong_ordering order = Compare(kernel, other.kernel);
  return order != 0 ? order < 0 : strides < other.strides;
}

Outline OutlineProgram(const prim::FusedGraph& fused, Program ports,
                       const Target& target) {
  Outline outline = {std::move(ports)};
  auto& [program, functions] = outline;
  const std::vector<Call> calls = Place(fused, program);
  program.target = target.name;
  program.instructions = target.instructions;
  std::vector<StepSummary> summaries = SummarizeSteps(fused);
  std::map<Function, int64_t> numbers;
  for (size_t i = 0; i < calls.size(); ++i) {
    const prim::Kernel& kernel = *calls[i].kernel;
    const auto [entry, is_new] =
        numbers.try_emplace({kernel, calls[i].strides}, std::ssize(functions));
    if (is_new) functions.push_back(entry->first);
    const prim::Id anchor = AnchorOf(kernel.body);
    Step& step = program.steps[i];
    step.entry = entry->second;
    step.tasks = kernel.schedule.tasks;
    step.parallel = kernel.schedule.parallel;
    // Trained weights are often tiny, and subnormal products are slow on many
    // CPUs.
    step.flush_subnormals =
        anchor >= 0 && TraitsOf(kernel.body[anchor]).multiplies;
    step.summary = std::move(summaries[i]);
  }
  return outline;
}

absl::StatusOr<Program> CompileFunction(const Function& function,
                                        const Target& target) {
  Program program = {target.name, target.instructions};
  WELDNN_ASSIGN_OR_RETURN(
      Code code, Compile(BodyOf(function, program.scratch_bytes), target));
  program.code = std::move(code.bytes);
  program.steps = {{.entry = code.entry}};
  return program;
}

absl::StatusOr<Program> GenerateProgram(Outline outline, const Target& target,
                                        JobRunner run_jobs) {
  auto& [program, functions] = outline;
  std::vector<Program> parts(functions.size());
  WELDNN_RETURN_IF_ERROR(run_jobs(parts.size(), [&](size_t i) {
    WELDNN_ASSIGN_OR_RETURN(parts[i], CompileFunction(functions[i], target));
    return absl::OkStatus();
  }));
  std::vector<int64_t> entries;
  for (const Program& part : parts) {
    program.code.resize(RoundUp(std::ssize(program.code), Code::kAlignment));
    entries.push_back(std::ssize(program.code) + part.steps[0].entry);
    program.code.insert(program.code.end(), part.code.begin(), part.code.end());
    program.scratch_bytes = std::max(program.scratch_bytes, part.scratch_bytes);
  }
  for (Step& step : program.steps) step.entry = entries[step.entry];
  return std::move(program);
}

absl::StatusOr<UnlinkedProgram> GenerateForWasm(Outline outline,
                                                const Target& target,
                                                JobRunner run_jobs) {
  auto& [program, functions] = outline;
  std::vector<std::string> objects(functions.size());
  std::vector<int64_t> scratch(functions.size());
  WELDNN_RETURN_IF_ERROR(run_jobs(objects.size(), [&](size_t i) {
    WELDNN_ASSIGN_OR_RETURN(
        objects[i],
        CompileForWasm(BodyOf(functions[i], scratch[i]), target, i));
    return absl::OkStatus();
  }));
  for (const int64_t bytes : scratch)
    program.scratch_bytes = std::max(program.scratch_bytes, bytes);
  return UnlinkedProgram{std::move(program), std::move(objects)};
}

absl::StatusOr<std::string> PrintFunctions(
    const Outline& outline, const std::vector<std::string>& operators,
    const Target& target, Language language) {
  const char* comment = language == Language::kMlir   ? "//"
                        : language == Language::kLlvm ? ";"
                                                      : "#";
  std::string text;
  for (const Function& function : outline.functions) {
    int64_t scratch_bytes = 0;
    WELDNN_ASSIGN_OR_RETURN(
        const std::string code,
        Print(BodyOf(function, scratch_bytes), target, language));
    const StepSummary summary = Summarize(function.kernel, operators);
    absl::StrAppend(&text, comment, " ----- ", summary.kind, ": ",
                    absl::CHexEscape(absl::StrJoin(summary.operators, ", ")),
                    "\n", code, "\n");
  }
  return text;
}

}  // namespace weldnn::codegen
