// Loads the model and the inputs that a command line names.

#ifndef WELDNN_TOOLS_CLI_MODEL_H_
#define WELDNN_TOOLS_CLI_MODEL_H_

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "graph/graph.h"
#include "runtime/weld/reader.h"
#include "weldnn/tensor.h"

namespace weldnn::cli {

struct ModelFlags {
  std::filesystem::path path;
  std::map<std::string, std::filesystem::path> inputs;
  std::map<std::string, int64_t> dims;
};

// One of the first two is set.
struct Model {
  std::optional<Graph> graph;
  std::optional<weld::Reader> compiled;
  std::map<std::string, Tensor> inputs;  // Those given, in the model's types.
  double read_ms = 0;                    // Of the model's file alone.
};

absl::StatusOr<Model> LoadModel(const ModelFlags& flags);

// For work that a .weld file cannot serve. `purpose` ends the error.
absl::Status CheckHasGraph(const ModelFlags& flags, const Model& model,
                           std::string_view purpose);

// Keeps `output`, which `flag` gave, from overwriting the model.
absl::Status CheckIsNotModel(const ModelFlags& flags,
                             const std::filesystem::path& output,
                             std::string_view flag);

std::vector<Port> InputsOf(const Model& model);

}  // namespace weldnn::cli

#endif  // WELDNN_TOOLS_CLI_MODEL_H_
