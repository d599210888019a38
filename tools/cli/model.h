// Loads the model and the inputs that a command line names.

#ifndef WELDNN_TOOLS_CLI_MODEL_H_
#define WELDNN_TOOLS_CLI_MODEL_H_

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "api/session/source.h"
#include "weldnn/tensor.h"

namespace weldnn::cli {

struct ModelFlags {
  std::filesystem::path path;
  std::map<std::string, std::filesystem::path> inputs;
  std::map<std::string, int64_t> dims;
};

struct Model {
  Source source;                         // At the sizes that the flags settle.
  std::map<std::string, Tensor> inputs;  // Those given, in the model's types.
  double read_ms = 0;                    // Of the model's file alone.

  // One of these is null.
  const Graph* graph() const;
  const weld::Reader* compiled() const {
    return std::get_if<weld::Reader>(&source.content);
  }
};

absl::StatusOr<Model> LoadModel(const ModelFlags& flags,
                                onnx::Duties duties = {});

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
