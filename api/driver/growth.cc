#include "api/driver/growth.h"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

namespace weldnn {
namespace {

class Finder {
 public:
  explicit Finder(const Graph& graph)
      : graph_(graph), producers_(graph.values.size()) {
    for (const Node& node : graph.nodes) producers_[node.results[0]] = &node;
  }

  // The name of the input that `output` appends rows to.
  std::optional<std::string> PastOf(ValueId output) const {
    const ValueType& type = graph_.values[output].type;
    const Node* concat = producers_[Source(output)];
    if (concat == nullptr || concat->op != Op::kConcat ||
        !IsFloat(type.data_type) || type.rank() < 3 ||
        type.rank() == kMaxRank ||
        concat->attributes.Int("axis") != type.rank() - 2)
      return std::nullopt;
    const auto input = std::ranges::find(
        graph_.inputs, Source(concat->operands[0]), &NamedValue::value);
    if (input == graph_.inputs.end() ||
        graph_.values[input->value].type.shape.end()[-2].is_number())
      return std::nullopt;
    return input->name;
  }

 private:
  // Beneath what only gives it another name, or other formulas for its sizes.
  ValueId Source(ValueId x) const {
    for (const Node* node = producers_[x]; node != nullptr;
         node = producers_[x]) {
      if (node->op != Op::kIdentity && !Conforms(*node)) break;
      x = node->operands[0];
    }
    return x;
  }

  bool Conforms(const Node& node) const {
    if (node.op != Op::kSlice) return false;
    const Dims& from = graph_.values[node.operands[0]].type.shape;
    return std::ranges::equal(
        from, graph_.values[node.results[0]].type.shape,
        [&](const Dim& a, const Dim& b) {
          return a == b ||
                 std::ranges::any_of(
                     graph_.constraints, [&](const Constraint& x) {
                       return x.relation == Constraint::Relation::kEqual &&
                              ((x.left == a && x.right == b) ||
                               (x.left == b && x.right == a));
                     });
        });
  }

  const Graph& graph_;
  std::vector<const Node*> producers_;  // By value.
};

size_t PositionOf(const PortTypes& ports, const std::string& name) {
  return std::ranges::find(ports, name, &PortTypes::value_type::first) -
         ports.begin();
}

}  // namespace

Interface WithGrowths(const ModelGraph& model) {
  const Dim room = Dim::Named("weldnn: room");
  const Finder finder(model.graph);
  Interface ports = model.ports;
  for (const auto& [name, value] : model.graph.outputs) {
    const std::optional<std::string> past = finder.PastOf(value);
    if (!past) continue;
    const Growth growth = {PositionOf(ports.inputs, *past),
                           PositionOf(ports.outputs, name)};
    if (std::ranges::count(ports.growths, growth.input, &Growth::input) > 0)
      continue;
    ports.growths.push_back(growth);
    ports.inputs[growth.input].second.shape.push_back(0);
    // With a room of 1, a Sizing so tells how many rows there will be.
    Dim& rows = ports.outputs[growth.output].second.shape.end()[-2];
    rows = Max(rows, room);
  }
  if (!ports.growths.empty())
    ports.inputs.emplace_back("weldnn: room",
                              ValueType(DataType::kUint8, {0, room}));
  return ports;
}

}  // namespace weldnn
