// What a model declares about itself, before any of its sizes is settled.

#ifndef WELDNN_SIGNATURE_H_
#define WELDNN_SIGNATURE_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "weldnn/data_type.h"

namespace weldnn {

struct DeclaredSize {
  std::optional<int64_t> size;  // Absent if it is open.
  std::string name;             // Of an open one, if it has any.
};

// An input or an output. ONNX lets a model leave out what is optional here.
struct DeclaredPort {
  std::string name;
  std::optional<DataType> data_type;
  bool is_bool = false;  // Then its elements are uint8, and 0 or 1.
  std::optional<std::vector<DeclaredSize>> shape;
};

// The fields of an ONNX model. Other models have none.
struct ModelMetadata {
  std::string producer_name;
  std::string domain;
  std::string description;
  std::string graph_name;
  std::string graph_description;
  int64_t version = 0;
  std::map<std::string, std::string> custom;
};

// Ports are in the model's order.
struct ModelSignature {
  std::vector<DeclaredPort> inputs;
  // The weights that an ONNX model lets its caller replace.
  std::vector<DeclaredPort> optional_inputs;
  std::vector<DeclaredPort> outputs;
  ModelMetadata metadata;
};

}  // namespace weldnn

#endif  // WELDNN_SIGNATURE_H_
