#include "api/driver/shared_parts.h"

#include <map>
#include <utility>
#include <vector>

#include "api/cache/cache.h"
#include "api/driver/phase.h"
#include "base/fork.h"
#include "base/status.h"
#include "codegen/backend/targets.h"
#include "codegen/codegen.h"
#include "passes/pack/weight_store.h"

namespace weldnn {
namespace {

struct LoadedFunction {
  Program compiled;  // As CompileFunction gives it.
  Kernels kernels;
};

// By their numbers in an outline.
using Functions = std::vector<std::shared_ptr<const LoadedFunction>>;

// Loads those that are null, from the cache or else from the compiler. True if
// none was compiled.
absl::StatusOr<bool> LoadMissing(const Graph& graph,
                                 const codegen::Outline& outline,
                                 const CompilerOptions& options,
                                 const CacheOptions& cache,
                                 Functions& functions) {
  std::vector<size_t> missing;
  for (size_t i = 0; i < functions.size(); ++i) {
    if (!functions[i]) missing.push_back(i);
  }
  if (missing.empty()) return true;

  WELDNN_ASSIGN_OR_RETURN(
      CacheEntry entry,
      CacheEntry::Open(graph, options, Stored::kKernels, cache));
  std::vector<Program>& compiled = entry.programs();
  const bool is_cached = compiled.size() == functions.size();
  if (!is_cached) {
    compiled.clear();
    for (const auto& function : functions)
      compiled.push_back(function ? function->compiled : Program());
    const auto compile = [&](size_t job) {
      const size_t i = missing[job];
      WELDNN_ASSIGN_OR_RETURN(
          compiled[i],
          codegen::CompileFunction(outline.functions[i], *options.target));
      return absl::OkStatus();
    };
    const Phase generate = {"generating kernels", options};
    WELDNN_RETURN_IF_ERROR(generate(missing.size(), compile));
    entry.Store(compiled);
  }
  for (const Step& step : outline.program.steps) {
    if (functions[step.entry]) continue;
    Program& program = compiled[step.entry];
    program.steps.at(0).summary = {step.summary.kind,
                                   step.summary.operators};  // For perf.
    WELDNN_ASSIGN_OR_RETURN(Kernels kernels, LoadKernels(program));
    functions[step.entry] = std::make_shared<LoadedFunction>(
        std::move(program), std::move(kernels));
  }
  return is_cached;
}

}  // namespace

struct SharedParts::Stores {
  passes::WeightStore weights;
  std::map<codegen::Function, std::weak_ptr<const LoadedFunction>> functions;

  Functions Find(const std::vector<codegen::Function>& wanted) const {
    Functions found;
    for (const codegen::Function& function : wanted) {
      const auto entry = functions.find(function);
      found.push_back(entry != functions.end() ? entry->second.lock()
                                               : nullptr);
    }
    return found;
  }

  void Add(const std::vector<codegen::Function>& keys,
           const Functions& loaded) {
    const ForkDelay delay;
    std::erase_if(functions,
                  [](const auto& entry) { return entry.second.expired(); });
    for (size_t i = 0; i < keys.size(); ++i) functions[keys[i]] = loaded[i];
  }
};

SharedParts::SharedParts() : stores_(std::make_unique<Stores>()) {}

SharedParts::~SharedParts() = default;

absl::StatusOr<SharedParts::Result> SharedParts::Compile(
    const Graph& graph, CompilerOptions options, const CacheOptions& cache,
    std::shared_ptr<ThreadPool> pool) {
  stores_->weights.Sweep();
  options.weights = &stores_->weights;
  options.target = codegen::HostTarget();
  WELDNN_ASSIGN_OR_RETURN(const Compilation compilation,
                          Compilation::Start(graph, options));
  codegen::Outline outline = compilation.Outline();
  const auto functions =
      std::make_shared<Functions>(stores_->Find(outline.functions));
  WELDNN_ASSIGN_OR_RETURN(
      const bool was_cached,
      LoadMissing(graph, outline, options, cache, *functions));
  stores_->Add(outline.functions, *functions);

  Program& program = outline.program;
  Kernels kernels = {.memory = Buffer(functions, nullptr, 0)};
  for (const Step& step : program.steps) {
    const LoadedFunction& function = *(*functions)[step.entry];
    kernels.functions.push_back(function.kernels.functions[0]);
  }
  std::vector<const Program*> compiled;
  for (const auto& function : *functions)
    compiled.push_back(&function->compiled);
  codegen::SetScratch(compiled, program);
  WELDNN_ASSIGN_OR_RETURN(
      auto executable,
      Executable::Create(std::move(program), std::move(kernels),
                         std::move(pool), /*keeps_workspace=*/false));
  return Result{std::move(executable), was_cached};
}

}  // namespace weldnn
