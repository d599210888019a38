// An ONNX model as plain data. Only its reader sees protobuf.

#ifndef WELDNN_FORMATS_ONNX_MODEL_H_
#define WELDNN_FORMATS_ONNX_MODEL_H_

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"
#include "weldnn/buffer.h"
#include "weldnn/signature.h"
#include "weldnn/tensor.h"

namespace weldnn::onnx {

template <typename T>
using NameMap = std::map<std::string, T, std::less<>>;

struct TensorDef : Tensor {
  bool is_bool = false;  // It is held as uint8.
};

struct GraphDef;
using Subgraph = std::shared_ptr<const GraphDef>;

// A status stands for an attribute that cannot be read. It is an error only in
// a node that an output depends on, as is a bad initializer or input.
using AttributeDef =
    std::variant<absl::Status, int64_t, double, std::string,
                 std::vector<int64_t>, std::vector<double>,
                 std::vector<std::string>, TensorDef, Subgraph>;

struct NodeDef {
  std::string op;     // With "domain." ahead, unless it is ONNX's own.
  std::string label;  // The node's name, or else its first output's, cut short.
  // An empty name is an option that was left out.
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  NameMap<AttributeDef> attributes;
  // Attributes that take the value of one of the enclosing function's.
  NameMap<std::string> references;
  // Of the function that it was taken out of.
  std::optional<int64_t> opset;
};

// A size, or the name of one.
using Dimension = std::variant<int64_t, std::string>;

struct InputDef {
  std::string name;
  absl::StatusOr<DataType> data_type;
  std::optional<std::vector<Dimension>> shape;
  bool is_bool = false;
};

struct GraphDef {
  std::vector<InputDef> inputs;
  NameMap<absl::StatusOr<TensorDef>> initializers;
  std::vector<NodeDef> nodes;
  std::vector<std::string> outputs;
  std::vector<DeclaredPort> output_types;  // A function has none.
};

struct FunctionDef {
  std::optional<int64_t> opset;
  GraphDef body;  // Its inputs have only names.
  NameMap<AttributeDef> defaults;
};

struct ModelDef {
  int64_t opset = 0;  // Of ONNX's own domain.
  GraphDef graph;
  NameMap<FunctionDef> functions;  // By the `op` that calls them.
  int64_t file_bytes = 0;          // With the external data.
  ModelSignature signature;
};

// Files of external data in memory, by the locations that a model names.
using ExternalData = std::map<std::string, Buffer>;

// `file` is the content of `path`. Initializers refer to its bytes, and to the
// external data that is `supplied`, or else mapped from beside any such path.
absl::StatusOr<ModelDef> ReadModel(const Buffer& file,
                                   const std::filesystem::path& path,
                                   const ExternalData& supplied);

// From ONNX's TensorProto.DataType. bool becomes uint8.
absl::StatusOr<DataType> ToDataType(int64_t element_type);
bool IsBool(int64_t element_type);

}  // namespace weldnn::onnx

#endif  // WELDNN_FORMATS_ONNX_MODEL_H_
