#include "api/driver/wasm/slot_types.h"

#include <algorithm>

#include "base/element.h"
#include "base/status.h"

namespace weldnn {
namespace {

// Merges `shape` with the one of its rank.
template <typename Merge>
void Include(SlotType& type, const Dims& shape, Merge merge) {
  const auto alike = std::ranges::find(type.shapes, shape.size(),
                                       [](const Dims& x) { return x.size(); });
  if (alike == type.shapes.end()) return type.shapes.push_back(shape);
  for (size_t axis = 0; axis < shape.size(); ++axis)
    (*alike)[axis] = merge((*alike)[axis], shape[axis]);
}

// If the output is one integer that is a constant or a size.
std::optional<Dim> ValueOf(const Graph& graph, const std::string& output) {
  const auto named =
      std::ranges::find(graph.outputs, output, &NamedValue::name);
  if (named == graph.outputs.end()) return std::nullopt;
  for (ValueId x = named->value;;) {
    const auto& [type, constant] = graph.values[x];
    if (IsFloat(type.data_type) || type.element_count() != 1)
      return std::nullopt;
    if (constant)
      return ReadElement(type.data_type, constant->data(), 0).As<int64_t>();
    const auto node = std::ranges::find(
        graph.nodes, x, [](const Node& node) { return node.results[0]; });
    if (node == graph.nodes.end()) return std::nullopt;
    if (node->op == Op::kRange) return node->attributes.Size("start");
    if (node->op != Op::kIdentity && node->op != Op::kReshape)
      return std::nullopt;
    x = node->operands[0];
  }
}

absl::Status TwoTypes(DataType a, DataType b) {
  return Invalid("a value is ", a, " one way and ", b,
                 " another, but must have one type");
}

}  // namespace

Dim SizeNames::Of(const Dim& formula) {
  if (formula.is_number()) return formula;
  const Symbol* symbol = AsSymbol(formula);
  const std::string name =
      symbol != nullptr ? symbol->name : absl::StrCat(formula);
  if (symbol == nullptr || symbol->options.hint != 0) {
    hints_.try_emplace(
        name,
        std::clamp<int64_t>(Evaluate(formula, hints_).value_or(Hint(formula)),
                            1, kMaxDimension));
  }
  return Dim::Named(name);
}

Dims SizeNames::Of(const Dims& formulas) {
  Dims shape;
  for (const Dim& formula : formulas) shape.push_back(Of(formula));
  return shape;
}

Dim SizeNames::Fresh(const std::string& name, int64_t hint) {
  std::string unique = name;
  for (int count = 2; !fresh_.insert(unique).second; ++count)
    unique = absl::StrCat(name, " ", count);
  if (hint > 0) hints_[unique] = std::min(hint, kMaxDimension);
  return Dim::Named(unique);
}

int64_t SizeNames::HintOf(const Dim& extent) const {
  return Evaluate(extent, hints_).value_or(0);
}

Dims SizeNames::Hinted(const Dims& shape) const {
  Dims hinted = shape;
  for (Dim& extent : hinted) {
    if (const Symbol* symbol = AsSymbol(extent))
      extent = Dim::Named(symbol->name, {.hint = HintOf(extent)});
  }
  return hinted;
}

absl::StatusOr<SlotType> SizeNames::TypeOfOutput(
    const std::vector<ModelGraph>& graphs, size_t output) {
  for (const auto& [input, type] : graphs[0].ports.inputs) Of(type.shape);
  const auto& [name, first] = graphs[0].ports.outputs[output];
  SlotType type = {first.data_type, graphs[0].bool_outputs.contains(name)};
  // The later graphs mostly have a 0 or a 1 where the first has a symbol.
  const auto merge = [&](const Dim& a, const Dim& b) {
    if (a == b || !a.is_number()) return a;
    return b.is_number() ? Fresh(name, std::max<int64_t>(a.number(), 1)) : b;
  };
  for (const ModelGraph& graph : graphs) {
    const ValueType& other = graph.ports.outputs[output].second;
    if (other.data_type != type.data_type)
      return TwoTypes(type.data_type, other.data_type);
    Include(type, Of(other.shape), merge);
  }
  if (const std::optional<Dim> value = ValueOf(graphs[0].graph, name))
    type.value = Of(*value);
  return type;
}

absl::StatusOr<std::vector<SlotType>> Union::Of(
    std::vector<SlotType> a, const std::vector<SlotType>& b) {
  met_.clear();
  kept_.clear();
  for (size_t i = 0; i < a.size(); ++i) {
    if (a[i].data_type != b[i].data_type)
      return At(place_, TwoTypes(a[i].data_type, b[i].data_type));
    if (a[i].value != b[i].value) a[i].value.reset();
    for (const Dims& shape : b[i].shapes)
      Include(a[i], shape,
              [&](const Dim& x, const Dim& y) { return Of(x, y); });
  }
  return a;
}

Dim Union::Of(const Dim& a, const Dim& b) {
  const auto [entry, is_new] = met_.try_emplace({a, b}, a);
  if (!is_new || (own_.contains(a) ? kept_.insert(a).second : a == b))
    return entry->second;
  entry->second = names_.Fresh(absl::StrCat("a size after ", place_),
                               std::max(names_.HintOf(a), names_.HintOf(b)));
  return *own_.insert(entry->second).first;
}

}  // namespace weldnn
