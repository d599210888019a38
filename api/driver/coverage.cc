#include "api/driver/coverage.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "absl/strings/str_join.h"
#include "api/driver/input_sizes.h"
#include "api/driver/probes.h"
#include "base/quoted.h"
#include "base/status.h"
#include "runtime/sizing.h"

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

class Search : public Coverage {
 public:
  Search(const OpenModel& model, CompileGraph compile)
      : model_(model), compile_(compile) {}

  absl::Status Complete(ModelGraph first) {
    const PortTypes inputs = first.ports.inputs;
    const bool is_small = IsSmall(first.graph);
    WELDNN_RETURN_IF_ERROR(Add(std::move(first)));
    for (const Shapes& shapes : Probes(graphs[0], ConstraintsOf(programs[0]),
                                       model_.is_onnx, is_small)) {
      if (!IsDecided(shapes)) WELDNN_RETURN_IF_ERROR(Serve(inputs, shapes));
    }
    return absl::OkStatus();
  }

 private:
  // Whether a program serves the call, or knows that it is in error.
  bool IsDecided(const Shapes& shapes) const {
    return std::ranges::any_of(programs, [&](const Program& program) {
      return !NeedsAnotherProgram(SizingAt(program, shapes).status());
    });
  }

  absl::Status Serve(const PortTypes& inputs, const Shapes& shapes) {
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
    // A decoder has dozens, which are all alike.
    constexpr size_t kMaxParts = 5;
    if (parts.size() > kMaxParts) {
      parts.resize(kMaxParts);
      parts.back() = "and so on";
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
    WELDNN_ASSIGN_OR_RETURN(Program program, compile_(graph));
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
  const CompileGraph compile_;
  // By a symbol and a guard's reason.
  std::map<std::pair<std::string, std::string>, std::set<int64_t>> held_;
};

}  // namespace

absl::StatusOr<Coverage> Cover(const OpenModel& model, ModelGraph first,
                               CompileGraph compile) {
  Search search(model, compile);
  WELDNN_RETURN_IF_ERROR(search.Complete(std::move(first)));
  return Coverage(std::move(search));
}

}  // namespace weldnn
