// What --dim, --hint and the inputs' files make of a model's open sizes.

#ifndef WELDNN_TOOLS_CLI_LOADING_SIZES_H_
#define WELDNN_TOOLS_CLI_LOADING_SIZES_H_

#include <map>
#include <string>

#include "absl/status/statusor.h"
#include "api/driver/input_sizes.h"
#include "base/dim.h"

namespace weldnn::cli {

struct SizeFlags {
  Sizes dims;
  Sizes hints;
};

// By the name of an input. Each has the rank and the numbers that it declares.
using GivenShapes = std::map<std::string, Shape>;

// A symbol becomes a number if --dim or a given input has its size, unless
// --hint keeps it open. Only if `names_may_differ` may given inputs have
// several sizes for one.
absl::StatusOr<PortTypes> Settle(PortTypes declared, const SizeFlags& flags,
                                 const GivenShapes& given,
                                 bool names_may_differ);

// Those of a run. A size that no given input has is at its hint.
Shapes ShapesOfRun(const PortTypes& inputs, const GivenShapes& given);

}  // namespace weldnn::cli

#endif  // WELDNN_TOOLS_CLI_LOADING_SIZES_H_
