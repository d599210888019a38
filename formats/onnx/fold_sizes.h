// Shape arithmetic on open sizes, whose results are small tensors of formulas.

#ifndef WELDNN_FORMATS_ONNX_FOLD_SIZES_H_
#define WELDNN_FORMATS_ONNX_FOLD_SIZES_H_

#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "formats/onnx/assumptions.h"
#include "formats/onnx/binding.h"
#include "formats/onnx/model.h"

namespace weldnn::onnx {

// Twice the longest padding. A longer tensor is data, on which comparisons
// would leave a guard for each element.
inline constexpr int64_t kMaxSizeElements = 4 * kMaxRank;

using Folded = std::optional<std::vector<Binding>>;
// The node's outputs for inputs that are all known, if it can be evaluated.
using EvaluateWith =
    absl::FunctionRef<Folded(const std::vector<Binding*>& inputs)>;

// For a node whose inputs are each known or hold sizes. Nothing if no formulas
// give its results exactly: it is then computed when the model runs.
Folded FoldSizes(const NodeDef& node, const std::vector<Binding*>& inputs,
                 EvaluateWith evaluate, Assumptions& assumptions);

// The one element of such an input, if that is an integer in every call.
std::optional<Dim> WholeNumber(const Binding& input, Assumptions& assumptions);

}  // namespace weldnn::onnx

#endif  // WELDNN_FORMATS_ONNX_FOLD_SIZES_H_
