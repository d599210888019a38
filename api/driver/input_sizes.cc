#include "api/driver/input_sizes.h"

#include <map>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/quoted.h"

namespace weldnn {
namespace {

// Puts what `replace(symbol, input, axis)` gives in the place of each symbol.
template <typename Replace>
PortTypes ReplaceSymbols(PortTypes inputs, Replace replace) {
  for (size_t i = 0; i < inputs.size(); ++i) {
    Dims& shape = inputs[i].second.shape;
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (const Symbol* symbol = AsSymbol(shape[axis]))
        shape[axis] = replace(*symbol, i, axis);
    }
  }
  return inputs;
}

}  // namespace

Symbols SymbolsOf(const PortTypes& inputs) {
  Symbols symbols;
  for (const auto& [name, type] : inputs) CollectSymbols(type.shape, symbols);
  return symbols;
}

Shapes ShapesAt(const PortTypes& inputs, const Sizes& sizes) {
  Shapes shapes;
  for (const auto& [name, type] : inputs) {
    Shape& shape = shapes.emplace_back();
    for (const Dim& extent : type.shape)
      shape.push_back(Evaluate(extent, sizes).value_or(Hint(extent)));
  }
  return shapes;
}

Sizes HintsOf(const PortTypes& inputs) {
  Sizes hints;
  for (const auto& [name, options] : SymbolsOf(inputs))
    hints[name] = Hint(Dim::Named(name, options));
  return hints;
}

std::string NameOfAxis(const std::string& input, size_t axis) {
  return absl::StrCat(input, ":", axis);
}

PortTypes Separated(PortTypes inputs, const Shapes& shapes) {
  Symbols taken = SymbolsOf(inputs);
  // For each symbol, what it becomes at each size.
  std::map<std::string, std::map<int64_t, Dim>> groups;
  return ReplaceSymbols(
      inputs, [&](const Symbol& symbol, size_t i, size_t axis) {
        std::map<int64_t, Dim>& group = groups[symbol.name];
        const auto [entry, is_new] = group.try_emplace(shapes[i][axis]);
        if (!is_new) return entry->second;
        std::string name = symbol.name;
        if (group.size() > 1) {
          name = NameOfAxis(inputs[i].first, axis);
          while (!taken.try_emplace(name).second) name += "'";
        }
        return entry->second = Dim::Named(name, symbol.options);
      });
}

PortTypes Hinted(PortTypes inputs, const Shapes& shapes) {
  return ReplaceSymbols(
      std::move(inputs), [&](const Symbol& symbol, size_t i, size_t axis) {
        DimOptions options = symbol.options;
        options.hint = shapes[i][axis];
        return options.hint == 0 ? Dim(0) : Dim::Named(symbol.name, options);
      });
}

PortTypes Fixed(PortTypes inputs, const Shapes& shapes) {
  for (size_t i = 0; i < inputs.size(); ++i) inputs[i].second.shape = shapes[i];
  return inputs;
}

std::string DescribeSize(const std::string& input, int axis,
                         const std::string& symbol, int64_t size) {
  return absl::StrCat("dimension ", axis, " (", symbol, ") of input ",
                      Quoted(input), " is ", size);
}

std::string DescribeSizes(const PortTypes& inputs, const Shapes& shapes,
                          const Symbols& symbols) {
  Symbols untold = symbols;
  std::vector<std::string> parts;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const auto& [name, type] = inputs[i];
    for (int axis = 0; axis < type.rank(); ++axis) {
      const Symbol* symbol = AsSymbol(type.shape[axis]);
      if (symbol == nullptr || untold.erase(symbol->name) == 0) continue;
      parts.push_back(DescribeSize(name, axis, symbol->name, shapes[i][axis]));
    }
  }
  return absl::StrJoin(parts, " and ");
}

}  // namespace weldnn
