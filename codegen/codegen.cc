#include "codegen/codegen.h"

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

// Weights are arguments, so layers of one shape are one function.
struct Functions {
  std::vector<const Call*> distinct;
  std::vector<size_t> of_step;
};

Functions Deduplicate(const std::vector<Call>& calls) {
  Functions functions;
  const auto precedes = [](const Call* a, const Call* b) {
    const std::strong_ordering order = Compare(*a->kernel, *b->kernel);
    return order != 0 ? order < 0 : a->strides < b->strides;
  };
  std::map<const Call*, size_t, decltype(precedes)> seen;
  for (const Call& call : calls) {
    const auto [entry, is_new] =
        seen.try_emplace(&call, functions.distinct.size());
    if (is_new) functions.distinct.push_back(&call);
    functions.of_step.push_back(entry->second);
  }
  return functions;
}

// Fills in all of `program` but its code, and gives what `compile` makes of
// each distinct kernel. A step's `entry` is its place among those.
template <typename Compiled>
absl::StatusOr<std::vector<Compiled>> GenerateKernels(
    const prim::FusedGraph& fused, Program& program, const Target& target,
    JobRunner run_jobs,
    absl::FunctionRef<absl::StatusOr<Compiled>(KernelBody, size_t)> compile) {
  const std::vector<Call> calls = Place(fused, program);
  program.target = target.name;
  program.instructions = target.instructions;
  const Functions functions = Deduplicate(calls);
  std::vector<Compiled> kernels(functions.distinct.size());
  std::vector<int64_t> scratch(kernels.size());
  WELDNN_RETURN_IF_ERROR(run_jobs(kernels.size(), [&](size_t i) {
    const Call& call = *functions.distinct[i];
    const auto body = [&](Emitter& emitter) {
      scratch[i] = EmitKernel(emitter, *call.kernel, call.strides);
    };
    WELDNN_ASSIGN_OR_RETURN(kernels[i], compile(body, i));
    return absl::OkStatus();
  }));

  for (const int64_t bytes : scratch)
    program.scratch_bytes = std::max(program.scratch_bytes, bytes);
  std::vector<StepSummary> summaries = SummarizeSteps(fused);
  for (size_t i = 0; i < calls.size(); ++i) {
    const prim::Kernel& kernel = *calls[i].kernel;
    const prim::Id anchor = AnchorOf(kernel.body);
    Step& step = program.steps[i];
    step.entry = static_cast<int64_t>(functions.of_step[i]);
    step.tasks = kernel.schedule.tasks;
    step.parallel = kernel.schedule.parallel;
    // Trained weights are often tiny, and subnormal products are slow on many
    // CPUs.
    step.flush_subnormals =
        anchor >= 0 && TraitsOf(kernel.body[anchor]).multiplies;
    step.summary = std::move(summaries[i]);
  }
  return kernels;
}

}  // namespace

absl::StatusOr<Program> GenerateProgram(const prim::FusedGraph& fused,
                                        Program program, const Target& target,
                                        JobRunner run_jobs) {
  const auto compile = [&](KernelBody body, size_t /*number*/) {
    return Compile(body, target);
  };
  WELDNN_ASSIGN_OR_RETURN(
      std::vector<Code> codes,
      GenerateKernels<Code>(fused, program, target, run_jobs, compile));
  for (Code& code : codes) {
    program.code.resize(RoundUp(std::ssize(program.code), Code::kAlignment));
    code.entry += std::ssize(program.code);
    program.code.insert(program.code.end(), code.bytes.begin(),
                        code.bytes.end());
  }
  for (Step& step : program.steps) step.entry = codes[step.entry].entry;
  return program;
}

absl::StatusOr<UnlinkedProgram> GenerateForWasm(const prim::FusedGraph& fused,
                                                Program program,
                                                const Target& target,
                                                JobRunner run_jobs) {
  const auto compile = [&](KernelBody body, size_t number) {
    return CompileForWasm(body, target, number);
  };
  WELDNN_ASSIGN_OR_RETURN(
      std::vector<std::string> objects,
      GenerateKernels<std::string>(fused, program, target, run_jobs, compile));
  return UnlinkedProgram{std::move(program), std::move(objects)};
}

absl::StatusOr<std::string> PrintKernels(const prim::FusedGraph& fused,
                                         Program program, const Target& target,
                                         Language language) {
  const std::vector<Call> calls = Place(fused, program);
  const char* comment = language == Language::kMlir   ? "//"
                        : language == Language::kLlvm ? ";"
                                                      : "#";
  std::string text;
  for (const Call* call : Deduplicate(calls).distinct) {
    const auto body = [&](Emitter& emitter) {
      EmitKernel(emitter, *call->kernel, call->strides);
    };
    WELDNN_ASSIGN_OR_RETURN(const std::string kernel,
                            Print(body, target, language));
    const StepSummary summary = Summarize(*call->kernel, fused.operators);
    absl::StrAppend(&text, comment, " ----- ", summary.kind, ": ",
                    absl::CHexEscape(absl::StrJoin(summary.operators, ", ")),
                    "\n", kernel, "\n");
  }
  return text;
}

}  // namespace weldnn::codegen
