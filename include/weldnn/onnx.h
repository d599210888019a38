// Reads ONNX models as graphs of WebNN operators.

#ifndef WELDNN_ONNX_H_
#define WELDNN_ONNX_H_

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>

#include "absl/status/statusor.h"
#include "weldnn/dim.h"
#include "weldnn/graph.h"
#include "weldnn/tensor.h"

namespace weldnn {

// What becomes of the sizes and values that a model leaves open.
struct OnnxOptions {
  // Sizes of symbolic dimensions, by name.
  std::map<std::string, int64_t> dims;
  // Shapes of inputs, by name. They also settle the symbolic dimensions in
  // them, and make an input of a weight that the model lets its caller replace.
  std::map<std::string, Shape> input_shapes;
  // Values of inputs, by name, which also give their shapes. An input that
  // decides a shape, an axis or a branch becomes a constant of that value, and
  // is no input of the graph. The others remain inputs, to be fed as usual.
  std::map<std::string, Tensor> input_values;
  // Whether a symbolic dimension that those do not settle stays open in the
  // graph. Otherwise it is an error.
  bool leave_open = false;
  // Hints and bounds for dimensions that stay open, by name.
  std::map<std::string, DimOptions> open_dims;
};

// The graph's constants refer to the mapped file and to its external data,
// which must lie beside it; see docs/onnx.md. bool tensors become uint8, and an
// input without elements is left out.
absl::StatusOr<Graph> LoadOnnx(const std::filesystem::path& path,
                               const OnnxOptions& options = {});

}  // namespace weldnn

#endif  // WELDNN_ONNX_H_
