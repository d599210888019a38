#include "codegen/codegen.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_join.h"
#include "base/arithmetic.h"
#include "base/status.h"
#include "codegen/figures.h"
#include "codegen/kernels/kernels.h"
#include "codegen/placement.h"
#include "codegen/summary.h"
#include "graph/prim/traits.h"
#include "runtime/formula_table.h"

namespace weldnn::codegen {
namespace {

// A KernelBody, which tells how much scratch the function needs.
auto BodyOf(const Function& function, Dim& scratch_bytes) {
  return [&](Emitter& emitter) {
    scratch_bytes = EmitKernel(emitter, function.kernel, function.strides,
                               function.symbols);
  };
}

absl::Status TooLong() {
  return Invalid(
      "the formula of a size overflows or is too long; fix some of the open "
      "sizes");
}

Function FunctionOf(const Call& call, const std::vector<Symbol>& symbols) {
  Function function = {*call.kernel, call.strides};
  if (symbols.empty()) return function;
  Symbols used;
  CollectSymbols(function.kernel, used);
  for (const Dims& strides : function.strides) CollectSymbols(strides, used);
  if (used.empty()) return function;
  for (const Symbol& symbol : symbols) function.symbols.push_back(symbol.name);
  return function;
}

// As CompileFunction gives it, but for the code.
absl::StatusOr<Program> OneStep(const Dim& scratch_bytes,
                                const Target& target) {
  if (HasNoValue(scratch_bytes)) return TooLong();
  Program program = {target.name, target.instructions};
  program.steps.emplace_back();
  OpenSizes& open = program.open.emplace();
  Symbols symbols;
  CollectSymbols(scratch_bytes, symbols);
  open.formulas.symbols = InOrder(symbols);
  FormulaWriter formulas(open.formulas);
  open.copy = open.arena_bytes = formulas.Add(0);
  open.steps = {{.tasks = formulas.Add(1), .parallel = formulas.Add(0)}};
  open.scratch_bytes =
      formulas.Add(RoundUp(scratch_bytes, Dim(Buffer::kAlignment)));
  StateFigures(program);
  return program;
}

}  // namespace

bool Function::operator<(const Function& other) const {
  const std::strong_ordering order = Compare(kernel, other.kernel);
  return order != 0 ? order < 0
                    : std::tie(strides, symbols) <
                          std::tie(other.strides, other.symbols);
}

Outline OutlineProgram(const prim::FusedGraph& fused, const Ports& ports,
                       const Target& target) {
  Outline outline = {{target.name, target.instructions}};
  auto& [program, functions] = outline;
  OpenSizes& open = program.open.emplace();
  open.formulas.symbols = SymbolsOf(fused, ports);
  FormulaWriter formulas(open.formulas);
  const Formula zero = formulas.Add(0);
  open.copy = open.scratch_bytes = zero;
  AddChecks(fused, ports, formulas, program);
  const std::vector<Call> calls = Place(fused, ports, formulas, program);

  std::vector<StepSummary> summaries = SummarizeSteps(fused);
  std::map<Function, int64_t> numbers;
  for (size_t i = 0; i < calls.size(); ++i) {
    const prim::Kernel& kernel = *calls[i].kernel;
    const auto [entry, is_new] = numbers.try_emplace(
        FunctionOf(calls[i], open.formulas.symbols), std::ssize(functions));
    if (is_new) functions.push_back(entry->first);
    const prim::Id anchor = AnchorOf(kernel.body);
    Step& step = program.steps[i];
    step.entry = entry->second;
    // Trained weights are often tiny, and subnormal products are slow on many
    // CPUs.
    step.flush_subnormals =
        anchor >= 0 && TraitsOf(kernel.body[anchor]).multiplies;
    step.summary = std::move(summaries[i]);

    OpenSizes::Step& figures = open.steps[i];
    figures.tasks =
        formulas.Add(calls[i].is_needless ? 0 : kernel.schedule.tasks);
    figures.parallel = formulas.Add(kernel.schedule.parallel);
    const ValueType& result = LargestResult(kernel);
    step.summary.result.data_type = result.data_type;
    figures.result = formulas.AddAll(result.shape);
    figures.flops = formulas.Add(CountFlops(kernel));
    figures.bytes = formulas.Add(calls[i].is_needless ? 0 : CountBytes(kernel));
    if (!entry->first.symbols.empty()) {
      step.arguments.push_back({Argument::Space::kSymbols});
      figures.offsets.push_back(zero);
      figures.strides.push_back(zero);
    }
  }
  StateFigures(program);
  return outline;
}

absl::StatusOr<Program> CompileFunction(const Function& function,
                                        const Target& target) {
  Dim scratch_bytes;
  WELDNN_ASSIGN_OR_RETURN(Code code,
                          Compile(BodyOf(function, scratch_bytes), target));
  WELDNN_ASSIGN_OR_RETURN(Program program, OneStep(scratch_bytes, target));
  program.code = std::move(code.bytes);
  program.steps[0].entry = code.entry;
  return program;
}

void SetScratch(absl::Span<const Program* const> functions, Program& program) {
  int64_t fixed = 0;
  for (const Program* function : functions) {
    if (!function->open) fixed = std::max(fixed, function->scratch_bytes);
  }
  program.scratch_bytes = fixed;
  if (!program.open) return;

  FormulaWriter formulas(program.open->formulas);
  Formula& most = program.open->scratch_bytes = formulas.Add(fixed);
  for (const Program* function : functions) {
    if (const std::optional<OpenSizes>& open = function->open) {
      most = formulas.Apply(Operation::Kind::kMax, most,
                            formulas.Copy(open->formulas, open->scratch_bytes));
    }
  }
  StateFigures(program);
}

absl::StatusOr<Program> GenerateProgram(Outline outline, const Target& target,
                                        JobRunner run_jobs) {
  auto& [program, functions] = outline;
  if (!HasValues(program)) return TooLong();
  std::vector<Program> parts(functions.size());
  WELDNN_RETURN_IF_ERROR(run_jobs(parts.size(), [&](size_t i) {
    WELDNN_ASSIGN_OR_RETURN(parts[i], CompileFunction(functions[i], target));
    return absl::OkStatus();
  }));
  std::vector<int64_t> entries;
  std::vector<const Program*> compiled;
  for (const Program& part : parts) {
    program.code.resize(RoundUp(std::ssize(program.code), Code::kAlignment));
    entries.push_back(std::ssize(program.code) + part.steps[0].entry);
    program.code.insert(program.code.end(), part.code.begin(), part.code.end());
    compiled.push_back(&part);
  }
  SetScratch(compiled, program);
  for (Step& step : program.steps) step.entry = entries[step.entry];
  return std::move(program);
}

absl::StatusOr<UnlinkedPrograms> GenerateForWasm(
    absl::Span<const Outline> outlines, const Target& target,
    JobRunner run_jobs) {
  std::map<Function, int64_t> numbers;
  std::vector<const Function*> distinct;
  for (const auto& [program, functions] : outlines) {
    if (!HasValues(program)) return TooLong();
    for (const Function& function : functions) {
      if (numbers.try_emplace(function, std::ssize(distinct)).second)
        distinct.push_back(&function);
    }
  }
  UnlinkedPrograms result = {.objects =
                                 std::vector<std::string>(distinct.size())};
  std::vector<Program> parts(distinct.size());
  WELDNN_RETURN_IF_ERROR(run_jobs(distinct.size(), [&](size_t i) {
    Dim scratch_bytes;
    WELDNN_ASSIGN_OR_RETURN(
        result.objects[i],
        CompileForWasm(BodyOf(*distinct[i], scratch_bytes), target, i));
    WELDNN_ASSIGN_OR_RETURN(parts[i], OneStep(scratch_bytes, target));
    return absl::OkStatus();
  }));
  // A module needs at least one, though a model may only hand its inputs on.
  if (distinct.empty()) {
    WELDNN_ASSIGN_OR_RETURN(
        result.objects.emplace_back(),
        CompileForWasm([](Emitter& /*emitter*/) {}, target, 0));
  }
  for (const Outline& outline : outlines) {
    Program& program = result.programs.emplace_back(outline.program);
    std::vector<int64_t> entries;
    std::vector<const Program*> compiled;
    for (const Function& function : outline.functions)
      compiled.push_back(&parts[entries.emplace_back(numbers.at(function))]);
    SetScratch(compiled, program);
    for (Step& step : program.steps) step.entry = entries[step.entry];
  }
  return result;
}

absl::StatusOr<std::string> PrintFunctions(
    const Outline& outline, const std::vector<std::string>& operators,
    const Target& target, Language language) {
  const char* comment = language == Language::kMlir   ? "//"
                        : language == Language::kLlvm ? ";"
                                                      : "#";
  std::string text;
  for (const Function& function : outline.functions) {
    Dim scratch_bytes;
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
