// Small ONNX models for tests, written in protobuf's text format.

#ifndef WELDNN_TESTS_FORMATS_ONNX_MODELS_H_
#define WELDNN_TESTS_FORMATS_ONNX_MODELS_H_

#include <filesystem>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "weldnn/onnx.h"

namespace weldnn {

// Each gives fields of a graph. Lists are separated by commas, and a dimension
// may be a name.
std::string Input(std::string_view name, std::string_view dims,
                  int element_type = 1);
std::string Floats(std::string_view name, std::string_view dims,
                   std::string_view values);
// Floats, cast to an ONNX element type.
std::string Numbers(std::string_view name, int element_type,
                    std::string_view dims, std::string_view values);
std::string Int64s(std::string_view name, std::string_view values);
// An attribute is "name=1", "name=1.5", "name=[1,2]" or "name=word".
std::string Call(std::string_view outputs, std::string_view op,
                 std::string_view inputs,
                 const std::vector<std::string>& attributes = {});

std::string Serialize(const std::string& model_text);

// Of a model's main graph.
struct Outline {
  std::vector<std::string> inputs;
  // Of the inputs and outputs, with 0 for what is not a tensor.
  std::set<int> element_types;
  std::set<std::string> operators;
  std::set<std::string> domains;
};
Outline OutlineOf(const std::string& serialized_model);

// In a folder of the running test's own.
std::filesystem::path TestPath(const std::string& name);
std::filesystem::path WriteTestFile(const std::string& name,
                                    std::string_view bytes);

// Loads the graph whose output is "y". `functions` are fields of the model.
absl::StatusOr<Graph> Load(const std::string& graph, int opset = 20,
                           const OnnxOptions& options = {},
                           std::string_view functions = "");

// The output for inputs that count up from 1, as in "[2,1] 0.5 3", or else the
// error without the file's name.
std::string Result(const std::string& graph, int opset = 20,
                   const OnnxOptions& options = {},
                   std::string_view functions = "");

}  // namespace weldnn

#endif  // WELDNN_TESTS_FORMATS_ONNX_MODELS_H_
