#include "codegen/codegen.h"

#include <unordered_map>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_join.h"
#include "base/arithmetic.h"
#include "base/status.h"
#include "codegen/kernels/kernels.h"
#include "codegen/placement.h"
#include "codegen/summary.h"

namespace weldnn::codegen {
namespace {

// Weights are arguments, so layers of one shape are one function.
struct Functions {
  std::vector<const Call*> distinct;
  std::vector<size_t> of_step;
};

Functions Deduplicate(const std::vector<Call>& calls) {
  Functions functions;
  std::unordered_map<std::string, size_t> seen;
  for (const Call& call : calls) {
    std::string key = ToString(*call.kernel);
    for (const std::vector<int64_t>& strides : call.strides)
      key += ToString(strides);
    const auto [entry, is_new] =
        seen.try_emplace(std::move(key), functions.distinct.size());
    if (is_new) functions.distinct.push_back(&call);
    functions.of_step.push_back(entry->second);
  }
  return functions;
}

}  // namespace

absl::StatusOr<Program> GenerateProgram(const prim::FusedGraph& fused,
                                        Program program, const Target& target,
                                        JobRunner run_jobs) {
  const std::vector<Call> calls = Place(fused, program);
  const Functions functions = Deduplicate(calls);
  std::vector<Code> codes(functions.distinct.size());
  std::vector<int64_t> scratch(codes.size());
  WELDNN_RETURN_IF_ERROR(run_jobs(codes.size(), [&](size_t i) {
    const Call& call = *functions.distinct[i];
    WELDNN_ASSIGN_OR_RETURN(
        codes[i], Compile(
                      [&](Emitter& emitter) {
                        scratch[i] =
                            EmitKernel(emitter, *call.kernel, call.strides);
                      },
                      target));
    return absl::OkStatus();
  }));

  for (size_t i = 0; i < codes.size(); ++i) {
    program.code.resize(RoundUp(std::ssize(program.code), Code::kAlignment));
    codes[i].entry += std::ssize(program.code);
    program.code.insert(program.code.end(), codes[i].bytes.begin(),
                        codes[i].bytes.end());
    program.scratch_bytes = std::max(program.scratch_bytes, scratch[i]);
  }
  for (size_t i = 0; i < calls.size(); ++i) {
    const prim::Kernel& kernel = *calls[i].kernel;
    const prim::Id anchor = AnchorOf(kernel.body);
    Step& step = program.steps[i];
    step.entry = codes[functions.of_step[i]].entry;
    step.tasks = kernel.schedule.tasks;
    step.parallel = kernel.schedule.parallel;
    // Trained weights are often tiny, and subnormal products are slow on many
    // CPUs.
    step.flush_subnormals =
        anchor >= 0 &&
        kernel.body[anchor].Is<prim::Conv, prim::MatMul, prim::Attention>();
    step.summary = Summarize(kernel, fused.operators);
  }
  return program;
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
