// The graphs of a model whose sizes may be open. Each serves the calls that are
// like the one at its hints.

#ifndef WELDNN_API_DRIVER_MODEL_H_
#define WELDNN_API_DRIVER_MODEL_H_

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "api/driver/driver.h"
#include "formats/onnx/import.h"
#include "graph/graph.h"

namespace weldnn {

struct ModelGraph {
  Graph graph;  // It has no outputs if all of the model's are empty.
  Interface ports;
  // If there are any, the last output is onnx::kIndexRanges.
  std::vector<onnx::RunTimeIndices> indices;
  std::set<std::string> bool_outputs;
  // The last of the ports' inputs stand for the symbols in these.
  std::vector<onnx::SizeInput> size_inputs;

  // Whether it assumes something of a call's data, and checks that.
  bool guesses() const {
    return std::ranges::any_of(indices, &onnx::RunTimeIndices::is_guess);
  }
};

ModelGraph WithOwnPorts(Graph graph);

// With a symbol for each name.
Dims DeclaredShape(const std::vector<onnx::Dimension>& declared);

// These two fail unless the model takes `inputs` at their hints. Empty
// outputs are always among the `duties`.
absl::StatusOr<ModelGraph> Import(const onnx::ModelDef& model,
                                  const PortTypes& inputs,
                                  onnx::ValueOf value_of, onnx::Duties duties);
// `inputs` are the model's own, with other hints or with numbers.
absl::StatusOr<ModelGraph> Resize(const ModelGraph& model,
                                  const PortTypes& inputs);

// A model for which no call has come yet.
struct OpenModel {
  PortTypes inputs;  // A symbol need have no hint.
  // In ONNX, axes of one name may differ, and an open size may be 0.
  bool is_onnx = false;
  // Those that are known without an import.
  std::vector<Constraint> constraints;
  std::set<std::string> bools;  // The inputs whose uint8 stands for a bool.
  onnx::Duties duties;
  // Import or Resize.
  std::function<absl::StatusOr<ModelGraph>(const PortTypes&, onnx::Duties)>
      make;

  absl::StatusOr<ModelGraph> at(const PortTypes& types) const {
    return make(types, duties);
  }
};

OpenModel OpenModelOf(Graph graph);
// Its graphs' ports lack the `inputs` that are fixed and empty, and those whose
// `values` the import needs.
OpenModel OpenModelOf(onnx::ModelDef model, PortTypes inputs,
                      std::map<std::string, Tensor> values,
                      bool checks_indices);

}  // namespace weldnn

#endif  // WELDNN_API_DRIVER_MODEL_H_
