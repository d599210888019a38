#include "graph/sizes.h"

#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/status.h"
#include "ops/spelling.h"
#include "ops/validate.h"

namespace weldnn {
namespace {

void SubstituteIn(Attributes& attributes, const Substitution& substitution) {
  const Attributes::OpenMap open = attributes.open_entries();
  for (const auto& [name, value] : open) {
    if (const Dim* size = std::get_if<Dim>(&value)) {
      attributes.SetSize(name, Substitute(*size, substitution));
    } else {
      attributes.SetSizes(name,
                          Substitute(std::get<Dims>(value), substitution));
    }
  }
}

absl::Status CheckBounds(std::string_view name, const DimOptions& options,
                         int64_t size) {
  if (size >= options.min && size <= options.max) return absl::OkStatus();
  return Invalid("dimension ", Quoted(name), " is ", size,
                 ", but must be from ", options.min, " to ", options.max);
}

absl::Status Check(const Constraint& constraint, const Substitution& numbers) {
  if (!Substitute(constraint, numbers).IsImpossible()) return absl::OkStatus();
  Symbols symbols;
  CollectSymbols(Dims{constraint.left, constraint.right}, symbols);
  std::vector<std::string> values;
  for (const auto& [name, size] : numbers) {
    if (symbols.contains(name)) values.push_back(absl::StrCat(name, "=", size));
  }
  return {constraint.kind == Constraint::Kind::kGuard
              ? absl::StatusCode::kFailedPrecondition
              : absl::StatusCode::kInvalidArgument,
          absl::StrCat(constraint.reason, ", but ", constraint.ToString(),
                       " does not hold with ", absl::StrJoin(values, ", "))};
}

absl::Status CheckLimits(const Graph& graph, const Node& node) {
  if (std::ranges::any_of(OpenSizesOf(node.attributes), HasNoValue))
    return Invalid("a formula overflows or divides by less than 1");
  for (const ValueId result : node.results)
    WELDNN_RETURN_IF_ERROR(graph.values[result].type.CheckLimits());
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckSymbol(const Symbol& symbol) {
  const auto& [min, max, hint] = symbol.options;
  if (symbol.name.empty())
    return Invalid(
        "a dimension has an empty name, but each open one needs one");
  if (min < 1 || min > max || max > kMaxDimension) {
    return Invalid("dimension ", Quoted(symbol.name), " has min ", min,
                   " and max ", max,
                   ", but needs 1 <= min <= max <= ", kMaxDimension);
  }
  if (hint != 0 && (hint < min || hint > max)) {
    return Invalid("dimension ", Quoted(symbol.name), " has hint ", hint,
                   ", but it must be from ", min, " to ", max);
  }
  return absl::OkStatus();
}

Dims OpenSizesOf(const Attributes& attributes) {
  Dims sizes;
  for (const auto& [name, value] : attributes.open_entries()) {
    if (const Dims* list = std::get_if<Dims>(&value)) {
      sizes.insert(sizes.end(), list->begin(), list->end());
    } else {
      sizes.push_back(std::get<Dim>(value));
    }
  }
  return sizes;
}

void CollectSymbols(const Attributes& attributes, Symbols& symbols) {
  CollectSymbols(OpenSizesOf(attributes), symbols);
}

Symbols SymbolsOf(const Graph& graph) {
  Symbols symbols;
  for (const Value& value : graph.values)
    CollectSymbols(value.type.shape, symbols);
  for (const Node& node : graph.nodes) CollectSymbols(node.attributes, symbols);
  for (const Constraint& constraint : graph.constraints)
    CollectSymbols(Dims{constraint.left, constraint.right}, symbols);
  return symbols;
}

Graph Substitute(const Graph& graph, const Substitution& substitution) {
  Graph result = graph;
  for (Value& value : result.values)
    value.type.shape = Substitute(value.type.shape, substitution);
  for (Node& node : result.nodes) SubstituteIn(node.attributes, substitution);
  for (Constraint& constraint : result.constraints)
    constraint = Substitute(std::move(constraint), substitution);
  std::erase_if(result.constraints,
                [](const Constraint& each) { return each.IsCertain(); });
  return result;
}

absl::StatusOr<Graph> WithSomeSizes(const Graph& graph, const Sizes& sizes) {
  const Symbols symbols = SymbolsOf(graph);
  Substitution numbers;
  for (const auto& [name, size] : sizes) {
    const auto symbol = symbols.find(name);
    if (symbol == symbols.end()) {
      std::vector<std::string_view> known;
      for (const auto& [other, options] : symbols) known.push_back(other);
      return UnknownName("dimension", name, known);
    }
    WELDNN_RETURN_IF_ERROR(CheckBounds(name, symbol->second, size));
    numbers.emplace(name, size);
  }
  // The demands are the model's only where the guards hold.
  for (const auto kind :
       {Constraint::Kind::kGuard, Constraint::Kind::kDemand}) {
    for (const Constraint& constraint : graph.constraints) {
      if (constraint.kind == kind)
        WELDNN_RETURN_IF_ERROR(Check(constraint, numbers));
    }
  }
  Graph result = Substitute(graph, numbers);
  for (const auto& [name, id] : result.inputs) {
    WELDNN_RETURN_IF_ERROR(
        At("input " + Quoted(name), result.values[id].type.CheckLimits()));
  }
  for (const Node& node : result.nodes) {
    if (const absl::Status status = CheckLimits(result, node); !status.ok())
      return At(Describe(node.op, node.label), status);
  }
  return result;
}

absl::StatusOr<Graph> AtSizes(const Graph& graph, const Sizes& sizes) {
  Sizes own;
  for (const auto& [name, options] : SymbolsOf(graph)) {
    const auto size = sizes.find(name);
    if (size == sizes.end())
      return Invalid("dimension ", Quoted(name), " has no size");
    own.insert(*size);
  }
  return WithSomeSizes(graph, own);
}

absl::StatusOr<Sizes> SizesOfCall(const Graph& graph,
                                  absl::Span<const TensorType> inputs) {
  if (inputs.size() != graph.inputs.size()) {
    return Invalid("got ", inputs.size(), " inputs, but the graph takes ",
                   graph.inputs.size());
  }
  Sizes sizes;
  std::map<std::string_view, std::string> sources;  // The input of each size.
  for (size_t i = 0; i < inputs.size(); ++i) {
    const std::string place = "input " + Quoted(graph.inputs[i].name);
    const ValueType& type = graph.values[graph.inputs[i].value].type;
    const auto may_be = [](const Dim& extent, int64_t size) {
      return !extent.is_number() || extent == size;
    };
    if (inputs[i].data_type != type.data_type ||
        !std::ranges::equal(type.shape, inputs[i].shape, may_be)) {
      return Invalid(place, " is ", ToString(inputs[i]), ", but must be ",
                     type);
    }
    for (int axis = 0; axis < type.rank(); ++axis) {
      const Symbol* symbol = AsSymbol(type.shape[axis]);
      if (symbol == nullptr) continue;
      const int64_t size = inputs[i].shape[axis];
      WELDNN_RETURN_IF_ERROR(
          At(place, CheckBounds(symbol->name, symbol->options, size)));
      sources.try_emplace(symbol->name, place);
      const int64_t first = sizes.try_emplace(symbol->name, size).first->second;
      if (size == first) continue;
      return Invalid(place, ": dimension ", Quoted(symbol->name), " is ", size,
                     " on axis ", axis, ", but ", first, " in ",
                     sources[symbol->name]);
    }
  }
  return sizes;
}

}  // namespace weldnn
