#include "codegen/evaluation/probe.h"

#include <algorithm>
#include <set>
#include <utility>

#include "graph/prim/traits.h"

namespace weldnn::codegen {
namespace {

using prim::Id;
using Kind = Access::Kind;

// Visits each node once for each position.
class Visitor {
 public:
  Visitor(Evaluator& evaluator, std::vector<Access>& accesses)
      : evaluator_(evaluator), graph_(evaluator.graph()), accesses_(accesses) {}

  // `load` is the kind that the loads beneath the node have.
  void Visit(Id id, Position position, Kind load) {
    const prim::Node& node = graph_[id];
    if (IsAnchor(node) || !visited_.emplace(id, position).second) return;
    if (evaluator_.IsInMemory(id)) {
      Memory& memory = evaluator_.MemoryOf(id);
      accesses_.push_back({load, memory.OffsetOf(position), &memory});
    } else if (const auto* iota = node.As<prim::Iota>()) {
      accesses_.push_back({Kind::kArithmetic, position[iota->axis]});
    } else if (node.Is<prim::Gather>()) {
      VisitGather(node, position, load);
    } else if (node.Is<prim::Pad>()) {
      VisitPad(node, position);
    } else if (node.Is<prim::ToFields>()) {
      for (const Position& source : FieldsOfWord(node, position))
        Visit(node.operands[0], source, load);
    } else {
      if (node.Is<prim::View, prim::Reshape, prim::FromFields>())
        position = evaluator_.positions().OfOperand(node, position);
      for (Id operand : node.operands) Visit(operand, position, load);
    }
  }

 private:
  void VisitGather(const prim::Node& node, Position position, Kind load) {
    const size_t first = accesses_.size();
    Probe(evaluator_, node.operands[1], position, accesses_);
    int lanes = 1;
    for (size_t i = first; i < accesses_.size(); ++i) {
      lanes = std::max(lanes, accesses_[i].offset.lanes());
      if (accesses_[i].kind == Kind::kLoad) accesses_[i].kind = load;
    }
    const int axis = node.As<prim::Gather>()->axis;
    position[axis] = evaluator_.indexer().Unknown(
        graph_[node.operands[0]].shape()[axis], lanes);
    Visit(node.operands[0], position, Kind::kGuardedLoad);
  }

  void VisitPad(const prim::Node& node, const Position& position) {
    const Dims& shape = graph_[node.operands[0]].shape();
    const Position source = evaluator_.positions().OfOperand(node, position);
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (!source[axis].IsInside(shape[axis]))
        accesses_.push_back({Kind::kArithmetic, source[axis]});
    }
    Visit(node.operands[0], Inside(source, shape), Kind::kGuardedLoad);
  }

  Evaluator& evaluator_;
  const prim::Graph& graph_;
  std::vector<Access>& accesses_;
  std::set<std::pair<Id, Position>> visited_;
};

}  // namespace

void Probe(Evaluator& evaluator, Id id, const Position& position,
           std::vector<Access>& accesses) {
  Visitor(evaluator, accesses).Visit(id, position, Kind::kLoad);
}

std::vector<Access> ProbeOutputs(Evaluator& evaluator,
                                 const Position& position) {
  const std::vector<Id>& outputs = evaluator.graph().outputs;
  std::vector<Access> accesses;
  for (size_t i = 0; i < outputs.size(); ++i) {
    const Position place =
        evaluator.positions().FromAnchor(outputs[i], position);
    Memory& memory = evaluator.Output(i);
    accesses.push_back({Kind::kStore, memory.OffsetOf(place), &memory});
    Probe(evaluator, outputs[i], place, accesses);
  }
  return accesses;
}

}  // namespace weldnn::codegen
