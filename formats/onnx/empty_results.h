// A node with an empty input mostly has empty results, whose types are all that
// there is to find out. So converters need not deal with a batch of 0.

#ifndef WELDNN_FORMATS_ONNX_EMPTY_RESULTS_H_
#define WELDNN_FORMATS_ONNX_EMPTY_RESULTS_H_

#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "formats/onnx/assumptions.h"
#include "formats/onnx/binding.h"
#include "formats/onnx/converters/converters.h"
#include "weldnn/builder.h"

namespace weldnn::onnx {

using ConvertWith = absl::FunctionRef<Outputs(
    const std::vector<Binding*>& inputs, GraphBuilder&, Assumptions&)>;

// Converts the node on the side, with a symbol in the place of each 0. Nothing
// unless all of its results are empty once the 0 is put back.
std::optional<std::vector<Binding>> EmptyResults(std::vector<Binding*> inputs,
                                                 ConvertWith convert,
                                                 Assumptions& assumptions);

// A builder takes only sizes that an input has, and an empty tensor is no
// input. This adds an input for each, which nothing reads.
void DeclareSizes(GraphBuilder& builder, const Symbols& symbols);
// What the builder has come to demand, also if it has failed. It forgets that.
std::vector<Constraint> DemandsOf(GraphBuilder& builder);

}  // namespace weldnn::onnx

#endif  // WELDNN_FORMATS_ONNX_EMPTY_RESULTS_H_
