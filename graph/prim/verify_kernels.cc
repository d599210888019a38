// The part of verify.h that is about kernels and where values are stored.

#include <algorithm>
#include <vector>

#include "base/dim.h"
#include "base/status.h"
#include "graph/prim/aliasing.h"
#include "graph/prim/traits.h"
#include "graph/prim/verify.h"

namespace weldnn::prim {
namespace {

absl::Status CheckPlaces(const Graph& graph) {
  std::vector<Id> placed = graph.outputs;
  for (const Node& node : graph.nodes) {
    for (const Part& part : PartsOf(graph, node)) placed.push_back(part.value);
  }
  std::vector<bool> has_place(graph.size());
  for (Id id : placed) {
    if (has_place[id] || ComesWithPlace(graph[id]))
      return Invalid("%", id, " is wanted in two places");
    has_place[id] = true;
  }
  return absl::OkStatus();
}

absl::Status CheckKernel(const Graph& graph, const Region& region) {
  const auto& [body, hoisted, schedule] = region.kernel;
  WELDNN_RETURN_IF_ERROR(Verify(body));
  for (const Node& node : body.nodes) {
    if (const auto* input = node.As<Input>()) {
      if (input->index >= std::ssize(region.inputs) ||
          graph[region.inputs[input->index]].type != node.type)
        return Invalid("it takes other inputs than it is given");
    } else if (const Work work = TraitsOf(node).work;
               work == Work::kNone || work == Work::kSteps) {
      return Invalid("it holds a node that no kernel computes");
    }
  }
  if (!std::ranges::equal(body.outputs, region.outputs, [&](Id own, Id id) {
        return body[own].type == graph[id].type;
      }))
    return Invalid("it gives other outputs than it is asked for");
  const auto anchors = std::ranges::count_if(body.nodes, IsAnchor);
  if ((anchors == 0) != (schedule.form == Form::kMap) ||
      (anchors > 1 && schedule.form != Form::kReduce))
    return Invalid("its form does not suit its ", anchors, " anchors");
  if (IsAtMost(schedule.tasks, 0)) return Invalid("it has no tasks");
  return absl::OkStatus();
}

// Follows a run, and what is in memory at each point of it.
class Stores {
 public:
  explicit Stores(const Graph& graph) : graph_(graph), stored_(graph.size()) {}

  absl::Status Read(const std::vector<Id>& ids) {
    for (std::vector<Id> pending = ids; !pending.empty();) {
      const Id id = pending.back();
      pending.pop_back();
      if (id < 0 || id >= graph_.size())
        return Invalid("%", id, " does not exist");
      if (stored_[id]) continue;
      if (TraitsOf(graph_[id]).work != Work::kNone)
        return Invalid("%", id, " is read before it is stored");
      stored_[id] = true;
      for (const Part& part : PartsOf(graph_, graph_[id]))
        pending.push_back(part.value);
    }
    return absl::OkStatus();
  }

  absl::Status Write(const std::vector<Id>& ids) {
    for (Id id : ids) {
      if (id < 0 || id >= graph_.size() || stored_[id] ||
          TraitsOf(graph_[id]).work == Work::kNone)
        return Invalid("%", id, " is not its to store");
      stored_[id] = true;
      if (OverwritesParts(graph_[id])) {
        for (const Part& part : PartsOf(graph_, graph_[id]))
          stored_[part.value] = false;
      }
    }
    return absl::OkStatus();
  }

 private:
  const Graph& graph_;
  std::vector<bool> stored_;
};

}  // namespace

absl::Status Verify(const FusedGraph& fused) {
  WELDNN_RETURN_IF_ERROR(Verify(fused.graph));
  WELDNN_RETURN_IF_ERROR(CheckPlaces(fused.graph));
  Stores stores(fused.graph);
  const auto check = [&](const Region& region) {
    WELDNN_RETURN_IF_ERROR(stores.Read(region.inputs));
    WELDNN_RETURN_IF_ERROR(stores.Write(region.outputs));
    return region.loop_body ? Verify(*region.loop_body)
                            : CheckKernel(fused.graph, region);
  };
  for (size_t i = 0; i < fused.regions.size(); ++i)
    WELDNN_RETURN_IF_ERROR(
        At(absl::StrCat("kernel ", i), check(fused.regions[i])));
  return stores.Read(fused.graph.outputs);
}

}  // namespace weldnn::prim
