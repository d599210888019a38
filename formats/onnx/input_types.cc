#include "formats/onnx/input_types.h"

#include <algorithm>
#include <set>
#include <variant>

#include "absl/strings/str_join.h"
#include "base/status.h"
#include "graph/graph.h"

namespace weldnn::onnx {
namespace {

// Such as "[batch,3,224,224]".
std::string Describe(const std::vector<Dimension>& shape) {
  const auto append = [](std::string* text, const Dimension& dimension) {
    std::visit([&](const auto& d) { absl::StrAppend(text, d); }, dimension);
  };
  return "[" + absl::StrJoin(shape, ",", append) + "]";
}

std::string ListOrNone(const std::set<std::string>& names) {
  return names.empty() ? "none" : absl::StrJoin(names, ", ");
}

std::set<std::string> SymbolsOf(const std::vector<const InputDef*>& inputs) {
  std::set<std::string> symbols;
  for (const InputDef* input : inputs) {
    if (!input->shape) continue;
    for (const Dimension& dimension : *input->shape) {
      if (const auto* name = std::get_if<std::string>(&dimension)) {
        symbols.insert(*name);
      }
    }
  }
  return symbols;
}

// An option that names nothing is most likely a slip, so it is not ignored.
absl::Status CheckNames(const std::vector<const InputDef*>& inputs,
                        const OnnxOptions& options) {
  std::set<std::string> names;
  for (const InputDef* input : inputs) names.insert(input->name);
  for (const auto& [name, shape] : options.input_shapes) {
    if (!names.contains(name)) {
      return Invalid("there is no input '", name, "'; the model has ",
                     ListOrNone(names));
    }
  }
  const std::set<std::string> symbols = SymbolsOf(inputs);
  std::set<std::string> named;
  for (const auto& [name, size] : options.dims) named.insert(name);
  for (const auto& [name, open] : options.open_dims) named.insert(name);
  for (const std::string& name : named) {
    if (!symbols.contains(name)) {
      return Invalid("there is no symbolic dimension '", name,
                     "'; the model has ", ListOrNone(symbols));
    }
  }
  return absl::OkStatus();
}

// Checks `shape` against the model, and learns the sizes of the symbols in it.
absl::Status Match(const InputDef& input, const Shape& shape, Sizes& sizes) {
  if (!input.shape) return absl::OkStatus();
  const auto mismatch = [&](const auto&... detail) {
    return Invalid("input '", input.name, "' is ", ToString(shape),
                   ", but the model takes ", Describe(*input.shape), detail...);
  };
  if (shape.size() != input.shape->size()) return mismatch();
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const Dimension& dimension = (*input.shape)[axis];
    if (const auto* name = std::get_if<std::string>(&dimension)) {
      const int64_t size = sizes.try_emplace(*name, shape[axis]).first->second;
      if (size != shape[axis]) return mismatch(" with ", *name, "=", size);
    } else if (std::get<int64_t>(dimension) != shape[axis]) {
      return mismatch();
    }
  }
  return absl::OkStatus();
}

absl::Status CheckAllKnown(std::set<std::string> symbols, const Sizes& sizes) {
  std::erase_if(symbols,
                [&](const auto& name) { return sizes.contains(name); });
  if (symbols.empty()) return absl::OkStatus();
  return Invalid("symbolic dimensions have no size: ", ListOrNone(symbols),
                 "; set them with --dim ", absl::StrJoin(symbols, "=N --dim "),
                 "=N (dims, in a program), or give the inputs");
}

Dim SizeOf(const std::string& name, const OnnxOptions& options,
           const Sizes& sizes) {
  if (sizes.contains(name)) return sizes.at(name);
  const auto open = options.open_dims.find(name);
  return Dim::Named(
      name, open == options.open_dims.end() ? DimOptions() : open->second);
}

absl::StatusOr<Dims> ShapeOf(const InputDef& input, const OnnxOptions& options,
                             const Sizes& sizes) {
  if (auto given = options.input_shapes.find(input.name);
      given != options.input_shapes.end()) {
    return Dims(given->second);
  }
  if (!input.shape) {
    return Invalid("input '", input.name,
                   "' has no shape in the model; give the input with --input");
  }
  Dims shape;
  for (const Dimension& dimension : *input.shape) {
    const auto* name = std::get_if<std::string>(&dimension);
    shape.push_back(name ? SizeOf(*name, options, sizes)
                         : std::get<int64_t>(dimension));
  }
  return shape;
}

}  // namespace

absl::StatusOr<Inputs> InputTypes(const GraphDef& graph,
                                  const OnnxOptions& options) {
  std::vector<const InputDef*> fed;
  Sizes sizes(options.dims.begin(), options.dims.end());
  for (const InputDef& input : graph.inputs) {
    if (auto given = options.input_shapes.find(input.name);
        given != options.input_shapes.end()) {
      WELDNN_RETURN_IF_ERROR(Match(input, given->second, sizes));
    } else if (graph.initializers.contains(input.name)) {
      continue;
    }
    WELDNN_RETURN_IF_ERROR(
        At("input '" + input.name + "'", input.data_type.status()));
    fed.push_back(&input);
  }
  WELDNN_RETURN_IF_ERROR(CheckNames(fed, options));
  if (!options.leave_open)
    WELDNN_RETURN_IF_ERROR(CheckAllKnown(SymbolsOf(fed), sizes));

  Inputs types;
  for (const InputDef* input : fed) {
    WELDNN_ASSIGN_OR_RETURN(Dims shape, ShapeOf(*input, options, sizes));
    types.push_back({input->name, {*input->data_type, std::move(shape)}});
  }
  return types;
}

}  // namespace weldnn::onnx
