#include "tools/cli/report/report.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <set>
#include <utility>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/arithmetic.h"
#include "runtime/executable.h"

namespace weldnn::cli {
namespace {

int64_t Saturated(Checked count) { return count.value().value_or(INT64_MAX); }

using Tensors = std::set<std::pair<Argument::Space, int>>;

// Notes the ports and weights that a step takes. `seen` has those of the steps
// before it.
void AddArguments(const Program& program, const Step& step, Tensors& seen,
                  KernelReport& kernel) {
  // One that is larger than all it reads is a table, of which it takes little.
  const auto count = [&](const Argument& tensor, int64_t bytes, int64_t& sum) {
    const int64_t counted =
        kernel.first_weight_bytes + kernel.first_input_bytes;
    if (bytes <= step.summary.bytes - counted &&
        seen.emplace(tensor.space, tensor.index).second)
      sum += bytes;
  };
  for (const Argument& argument : step.arguments) {
    if (argument.space == Argument::Space::kConstant) {
      count(argument, program.constants[argument.index].size(),
            kernel.first_weight_bytes);
    } else if (argument.space == Argument::Space::kInput) {
      const Port& input = program.inputs[argument.index];
      count(argument, input.type.byte_size(), kernel.first_input_bytes);
      kernel.inputs.push_back(input.name);
    } else if (argument.space == Argument::Space::kOutput) {
      kernel.outputs.push_back(program.outputs[argument.index].name);
    }
  }
}

// Of "conv2d [stem]", its name and its label.
std::pair<std::string_view, std::string_view> PartsOf(std::string_view op) {
  std::pair<std::string_view, std::string_view> parts =
      absl::StrSplit(op, absl::MaxSplits(" [", 1));
  absl::ConsumeSuffix(&parts.second, "]");
  return parts;
}

bool IsProduct(std::string_view op) {
  constexpr auto kProducts = std::to_array<std::string_view>(
      {"conv2d", "convTranspose2d", "gemm", "matmul"});
  return std::ranges::count(kProducts, PartsOf(op).first) > 0;
}

// Whether it says much about a kernel that has many operators.
bool IsTelling(std::string_view name) {
  constexpr auto kCommon =
      std::to_array<std::string_view>({"add", "sub", "mul", "div", "cast",
                                       "dequantizeLinear", "quantizeLinear"});
  return std::ranges::count(kCommon, name) == 0;
}

}  // namespace

ProgramReport Describe(const Program& program, int threads) {
  ProgramReport report = {
      .target = program.target,
      .targets = {program.target},
      .threads = threads,
      .workspace_bytes = WorkspaceBytes(program, threads),
      .live_bytes = program.live_bytes + threads * program.scratch_bytes,
      .code_bytes = std::ssize(program.code),
      .blocks = program.blocks};
  for (size_t i = 0; i < program.inputs.size(); ++i)
    report.inputs.push_back({program.inputs[i].name, InputType(program, i)});
  for (size_t i = 0; i < program.outputs.size(); ++i)
    report.outputs.push_back({program.outputs[i].name, OutputType(program, i)});
  if (program.open) report.symbols = program.open->formulas.symbols;
  for (const Constraint& constraint : ConstraintsOf(program))
    report.Add(constraint);
  for (const Buffer& constant : program.constants) {
    report.constant_bytes += constant.size();
  }
  Tensors seen;
  for (const Step& step : program.steps) {
    report.kernels.push_back(
        {.summary = step.summary,
         .result = ResultType(program, report.kernels.size()),
         .tasks = step.tasks,
         .parallel = step.parallel});
    AddArguments(program, step, seen, report.kernels.back());
  }
  for (const Repeat& repeat : program.repeats) {
    for (int i = repeat.begin; i < repeat.end; ++i) {
      report.kernels[i].calls = repeat.count;
    }
  }
  for (KernelReport& kernel : report.kernels) {
    StepSummary& summary = kernel.summary;
    summary.flops = Saturated(Checked(summary.flops) * kernel.calls);
    summary.bytes = Saturated(Checked(summary.bytes) * kernel.calls);
    report.flops = Saturated(Checked(report.flops) + summary.flops);
  }
  return report;
}

ProgramReport Describe(const Plan& plan, int threads) {
  ProgramReport report = Describe(plan.program(), threads);
  if (!plan.growths.empty()) {
    // See WithGrowths.
    const std::string room = AsSymbol(report.inputs.back().type.shape[1])->name;
    std::erase_if(report.symbols,
                  [&](const Symbol& symbol) { return symbol.name == room; });
    for (const auto& [input, output] : plan.growths) {
      report.inputs[input].type.shape.pop_back();
      Dims& grown = report.outputs[output].type.shape;
      grown = Substitute(grown, {{room, 1}});
    }
  }
  report.inputs.resize(plan.inputs.size());
  if (plan.check_indices) {
    for (KernelReport& kernel : report.kernels)
      std::erase(kernel.outputs, report.outputs.back().name);
    report.outputs.pop_back();
  }
  return report;
}

Title TitleOf(const StepSummary& summary) {
  std::vector<std::string> operators = summary.operators;
  if (operators.empty()) return {"copy"};
  std::ranges::stable_partition(operators, IsProduct);
  std::vector<std::string_view> names;
  for (const std::string& op : operators) {
    const std::string_view name = PartsOf(op).first;
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
  const std::string label(PartsOf(operators[0]).second);
  constexpr int kMostNames = 4;
  if (names.size() <= kMostNames) return {absl::StrJoin(names, " + "), label};
  const auto telling_end =
      std::stable_partition(names.begin() + 1, names.end(), IsTelling);
  const auto end = std::min(telling_end, names.begin() + (kMostNames - 1));
  return {absl::StrCat(absl::StrJoin(names.begin(), end, " + "), " + ",
                       names.end() - end, " more"),
          label};
}

bool MultipliesBFloat16(const Program& program) {
  return std::ranges::any_of(program.steps, [](const Step& step) {
    return step.summary.kind.ends_with("-bfloat16");
  });
}

}  // namespace weldnn::cli
