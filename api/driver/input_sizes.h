// The types of a model's inputs, in which each extent is a number or a symbol,
// for the calls that are like a given one. `shapes` always has one for each
// input, of its rank.

#ifndef WELDNN_API_DRIVER_INPUT_SIZES_H_
#define WELDNN_API_DRIVER_INPUT_SIZES_H_

#include <string>
#include <vector>

#include "api/driver/driver.h"
#include "base/dim.h"
#include "runtime/sizing.h"

namespace weldnn {

using Shapes = std::vector<Shape>;

Symbols SymbolsOf(const PortTypes& inputs);
// Symbols that have no size are at their hints.
Shapes ShapesAt(const PortTypes& inputs, const Sizes& sizes = {});
Sizes HintsOf(const PortTypes& inputs);

inline absl::StatusOr<Sizing> SizingAt(const Program& program,
                                       const Shapes& shapes) {
  return Sizing::Of(program, std::vector<absl::Span<const int64_t>>(
                                 shapes.begin(), shapes.end()));
}

// What an axis is called where the model gives it no name of its own.
std::string NameOfAxis(const std::string& input, size_t axis);

// Axes keep a symbol in common only if they have one size. The first keeps its
// name.
PortTypes Separated(PortTypes inputs, const Shapes& shapes);
// Each symbol gets its size as its hint, or is the number 0. Axes that have one
// symbol must have one size.
PortTypes Hinted(PortTypes inputs, const Shapes& shapes);
// With numbers alone.
PortTypes Fixed(PortTypes inputs, const Shapes& shapes);

// Such as `dimension 2 (height) of input "x" is 3`.
std::string DescribeSize(const std::string& input, int axis,
                         const std::string& symbol, int64_t size);
// That of each of `symbols`.
std::string DescribeSizes(const PortTypes& inputs, const Shapes& shapes,
                          const Symbols& symbols);

}  // namespace weldnn

#endif  // WELDNN_API_DRIVER_INPUT_SIZES_H_
