// Open sizes as text, as graph JSON and the C and Python builders take them.

#ifndef WELDNN_FORMATS_GRAPH_JSON_SIZES_H_
#define WELDNN_FORMATS_GRAPH_JSON_SIZES_H_

#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/dim.h"

namespace weldnn {

// Fails unless a formula could hold the name.
absl::Status CheckDimName(std::string_view name);

// An extent of an input, with the options that it is `declared` with, if any.
absl::StatusOr<Dim> NamedDim(std::string_view name, const Symbols& declared);

// A formula in `symbols`, such as "(height+1)/2". It reads what Dim::ToString
// writes.
absl::StatusOr<Dim> ParseDim(std::string_view text, const Symbols& symbols);

}  // namespace weldnn

#endif  // WELDNN_FORMATS_GRAPH_JSON_SIZES_H_
