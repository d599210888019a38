// Loads the model and the inputs that a command line names.

#ifndef WELDNN_TOOLS_CLI_MODEL_H_
#define WELDNN_TOOLS_CLI_MODEL_H_

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>

#include "absl/status/statusor.h"
#include "base/tensor.h"
#include "graph/graph.h"

namespace weldnn::cli {

struct ModelFlags {
  std::filesystem::path path;
  std::map<std::string, std::filesystem::path> inputs;
  std::map<std::string, int64_t> dims;
};

struct Model {
  Graph graph;
  std::map<std::string, Tensor> inputs;  // Those given, in the graph's types.
  double read_ms = 0;                    // Of the model's file alone.
};

absl::StatusOr<Model> LoadModel(const ModelFlags& flags);

}  // namespace weldnn::cli

#endif  // WELDNN_TOOLS_CLI_MODEL_H_
