#include "api/driver/weld_file.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "absl/strings/str_join.h"
#include "api/cache/cache.h"
#include "api/driver/input_sizes.h"
#include "api/driver/likely_sizes.h"
#include "api/driver/probes.h"
#include "base/quoted.h"
#include "base/status.h"
#include "codegen/backend/targets.h"
#include "passes/pack/weight_store.h"
#include "runtime/sizing.h"
#include "runtime/weld/writer.h"

namespace weldnn {
namespace {

// These bound the time that a file takes, in the operators of each graph. A
// graph with no outputs takes none, and is only counted among all.
constexpr size_t kMaxSmallNodes = 64;
constexpr int kMaxLargePrograms = 3;
constexpr int kMaxSmallPrograms = 16;
constexpr size_t kMaxPrograms = 64;

bool IsSmall(const Graph& graph) {
  return graph.nodes.size() <= kMaxSmallNodes;
}

absl::StatusOr<Program> Compile(const ModelGraph& model,
                                CompilerOptions options,
                                const CacheOptions& cache) {
  options.ports = model.ports;
  WELDNN_ASSIGN_OR_RETURN(CachedProgram compiled,
                          CompileThroughCache(model.graph, options, cache));
  return std::move(compiled.program);
}

// A model's programs for one target, and the graphs that they came from.
class Coverage {
 public:
  Coverage(const OpenModel& model, const CompilerOptions& options,
           const CacheOptions& cache)
      : model_(model), options_(options), cache_(cache) {}

  absl::Status Complete(ModelGraph first) {
    const PortTypes inputs = first.ports.inputs;
    const bool is_small = IsSmall(first.graph);
    WELDNN_RETURN_IF_ERROR(Add(std::move(first)));
    for (const Shapes& shapes : Probes(graphs[0], ConstraintsOf(programs[0]),
                                       model_.is_onnx, is_small)) {
      if (!IsDecided(shapes)) WELDNN_RETURN_IF_ERROR(Cover(inputs, shapes));
    }
    return absl::OkStatus();
  }

  std::vector<ModelGraph> graphs;
  std::vector<Program> programs;
  std::vector<std::string> unserved;

 private:
  // Whether a program serves the call, or knows that it is in error.
  bool IsDecided(const Shapes& shapes) const {
    const std::vector<absl::Span<const int64_t>> views(shapes.begin(),
                                                       shapes.end());
    return std::ranges::any_of(programs, [&](const Program& program) {
      return !NeedsAnotherProgram(Sizing::Of(program, views).status());
    });
  }

  absl::Status Cover(const PortTypes& inputs, const Shapes& shapes) {
    absl::StatusOr<ModelGraph> graph = model_.at(Fixed(inputs, shapes));
    if (!graph.ok()) return absl::OkStatus();  // The model refuses the call.
    if (auto open = model_.at(Hinted(Separated(inputs, shapes), shapes));
        open.ok())
      graph = std::move(open);
    if (HasRoomFor(graph->graph)) return Add(*std::move(graph));

    std::vector<std::string> parts;
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (!inputs[i].second.is_fixed())
        parts.push_back(absl::StrCat(inputs[i].first, ToString(shapes[i])));
    }
    unserved.push_back(absl::StrJoin(parts, ", "));
    return absl::OkStatus();
  }

  bool HasRoomFor(const Graph& graph) const {
    if (graphs.size() >= kMaxPrograms) return false;
    if (graph.outputs.empty()) return true;
    const auto alike = std::ranges::count_if(graphs, [&](const ModelGraph& x) {
      return !x.graph.outputs.empty() && IsSmall(x.graph) == IsSmall(graph);
    });
    return alike < (IsSmall(graph) ? kMaxSmallPrograms : kMaxLargePrograms);
  }

  absl::Status Add(ModelGraph graph) {
    // The importer's guards may tell before any time is spent.
    WELDNN_RETURN_IF_ERROR(CheckStaysOpen(graph.graph.constraints));
    WELDNN_ASSIGN_OR_RETURN(Program program, Compile(graph, options_, cache_));
    WELDNN_RETURN_IF_ERROR(CheckStaysOpen(ConstraintsOf(program)));
    graphs.push_back(std::move(graph));
    programs.push_back(std::move(program));
    return absl::OkStatus();
  }

  // The first program may hold a size to 1, where it broadcasts, or to the one
  // number that the model takes. But if its guard comes back with one number
  // after another, each size would need a program.
  absl::Status CheckStaysOpen(const std::vector<Constraint>& constraints) {
    for (const auto& [left, relation, right, kind, reason] : constraints) {
      const Symbol* symbol = AsSymbol(left.is_number() ? right : left);
      const Dim& size = left.is_number() ? left : right;
      if (kind != Constraint::Kind::kGuard ||
          relation != Constraint::Relation::kEqual || symbol == nullptr ||
          !size.is_number())
        continue;
      if (programs.empty()) held_.try_emplace({symbol->name, reason});
      const auto held = held_.find({symbol->name, reason});
      if (held == held_.end() || size == 1) continue;
      held->second.insert(size.number());
      if (held->second.size() == 1) continue;
      return absl::UnimplementedError(absl::StrCat(
          "the size ", Quoted(symbol->name), " cannot be left open, since ",
          reason, "; settle it, as with --dim ", symbol->name, "=N"));
    }
    return absl::OkStatus();
  }

  const OpenModel& model_;
  const CompilerOptions& options_;
  const CacheOptions& cache_;
  // By a symbol and a guard's reason.
  std::map<std::pair<std::string, std::string>, std::set<int64_t>> held_;
};

}  // namespace

absl::StatusOr<std::vector<Target>> FindTargets(
    std::vector<std::string> names) {
  if (names.empty()) return Invalid("there is no target, but must be one");
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  std::vector<Target> targets;
  for (const std::string& name : names) {
    WELDNN_ASSIGN_OR_RETURN(targets.emplace_back(), codegen::FindTarget(name));
  }
  return targets;
}

absl::StatusOr<std::vector<std::string>> CompileWeld(
    const OpenModel& model, ModelGraph first, const std::filesystem::path& path,
    const std::vector<Target>& targets, CompilerOptions options,
    const CacheOptions& cache) {
  options.threads = std::max(options.threads, kMinStoredThreads);
  passes::WeightStore weights;
  if (!SymbolsOf(first.ports.inputs).empty()) options.weights = &weights;
  options.target = targets.front();
  Coverage coverage(model, options, cache);
  WELDNN_RETURN_IF_ERROR(coverage.Complete(std::move(first)));
  std::vector<Program>& programs = coverage.programs;
  for (const Target& target : absl::MakeSpan(targets).subspan(1)) {
    options.target = target;
    for (const ModelGraph& graph : coverage.graphs) {
      WELDNN_ASSIGN_OR_RETURN(programs.emplace_back(),
                              Compile(graph, options, cache));
    }
  }
  WELDNN_RETURN_IF_ERROR(weld::Write(path, programs));
  return std::move(coverage.unserved);
}

absl::Status CompileWeld(const Graph& graph, const std::filesystem::path& path,
                         const std::vector<Target>& targets,
                         const CompilerOptions& options,
                         const CacheOptions& cache) {
  const OpenModel model = OpenModelOf(graph);
  WELDNN_ASSIGN_OR_RETURN(ModelGraph first, AtLikelySizes(model));
  return CompileWeld(model, std::move(first), path, targets, options, cache)
      .status();
}

}  // namespace weldnn
