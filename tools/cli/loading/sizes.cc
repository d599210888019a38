#include "tools/cli/loading/sizes.h"

#include <vector>

#include "absl/strings/str_join.h"
#include "base/status.h"

namespace weldnn::cli {
namespace {

// A flag that names nothing is most likely a slip, so it is not ignored.
absl::Status CheckNames(const Symbols& symbols, const Sizes& sizes,
                        std::string_view flag) {
  for (const auto& [name, size] : sizes) {
    if (symbols.contains(name)) continue;
    std::vector<std::string> names;
    for (const auto& [known, options] : symbols) names.push_back(known);
    return Invalid(flag, " sets \"", name, "\", but the model has ",
                   names.empty() ? "no symbolic dimensions"
                                 : "only " + absl::StrJoin(names, ", "));
  }
  return absl::OkStatus();
}

absl::Status CheckFlags(const Symbols& symbols, const SizeFlags& flags) {
  WELDNN_RETURN_IF_ERROR(CheckNames(symbols, flags.dims, "--dim"));
  WELDNN_RETURN_IF_ERROR(CheckNames(symbols, flags.hints, "--hint"));
  for (const auto& [name, size] : flags.hints) {
    if (flags.dims.contains(name))
      return Invalid("--dim settles \"", name, "\", but --hint leaves it open");
    const DimOptions& options = symbols.at(name);
    if (size < options.min || size > options.max) {
      return Invalid("--hint sets \"", name, "\" to ", size,
                     ", but it must be from ", options.min, " to ",
                     options.max);
    }
  }
  return absl::OkStatus();
}

// Calls `visit(input, axis, symbol, size)` for each open axis that is given.
template <typename Visit>
void ForEachGiven(const PortTypes& inputs, const GivenShapes& given,
                  Visit visit) {
  for (const auto& [name, type] : inputs) {
    const auto shape = given.find(name);
    for (int axis = 0; shape != given.end() && axis < type.rank(); ++axis) {
      if (const Symbol* symbol = AsSymbol(type.shape[axis]))
        visit(name, axis, symbol->name, shape->second[axis]);
    }
  }
}

}  // namespace

absl::StatusOr<PortTypes> Settle(PortTypes declared, const SizeFlags& flags,
                                 const GivenShapes& given,
                                 bool names_may_differ) {
  const Symbols symbols = SymbolsOf(declared);
  WELDNN_RETURN_IF_ERROR(CheckFlags(symbols, flags));
  Sizes sizes = flags.dims;
  absl::Status status;
  ForEachGiven(
      declared, given,
      [&](const std::string& input, int axis, const std::string& symbol,
          int64_t size) {
        const int64_t first = sizes.try_emplace(symbol, size).first->second;
        if (size == first || (names_may_differ && !flags.dims.contains(symbol)))
          return;
        status.Update(
            Invalid(DescribeSize(input, axis, symbol, size), ", but ",
                    flags.dims.contains(symbol) ? "--dim" : "another input",
                    " has ", symbol, "=", first));
      });
  WELDNN_RETURN_IF_ERROR(status);

  for (auto& [name, type] : declared) {
    for (int axis = 0; axis < type.rank(); ++axis) {
      Dim& extent = type.shape[axis];
      if (extent.is_number()) continue;
      Symbol symbol = *AsSymbol(extent);
      if (flags.hints.contains(symbol.name)) {
        symbol.options.hint = flags.hints.at(symbol.name);
        extent = Dim::Named(symbol.name, symbol.options);
      } else if (given.contains(name)) {
        extent = given.at(name)[axis];
      } else if (sizes.contains(symbol.name)) {
        extent = sizes.at(symbol.name);
      }
    }
  }
  return declared;
}

Shapes ShapesOfRun(const PortTypes& inputs, const GivenShapes& given) {
  Sizes sizes;
  ForEachGiven(
      inputs, given,
      [&](const std::string& /*input*/, int /*axis*/, const std::string& symbol,
          int64_t size) { sizes.emplace(symbol, size); });
  Shapes shapes = ShapesAt(inputs, sizes);
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (given.contains(inputs[i].first)) shapes[i] = given.at(inputs[i].first);
  }
  return shapes;
}

}  // namespace weldnn::cli
