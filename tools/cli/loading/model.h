// Loads the model and the inputs that a command line names.

#ifndef WELDNN_TOOLS_CLI_LOADING_MODEL_H_
#define WELDNN_TOOLS_CLI_LOADING_MODEL_H_

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "api/driver/model.h"
#include "api/session/source.h"
#include "runtime/sizing.h"
#include "runtime/weld/reader.h"
#include "tools/cli/loading/sizes.h"
#include "weldnn/tensor.h"

namespace weldnn::cli {

struct ModelFlags {
  std::filesystem::path path;
  std::map<std::string, std::filesystem::path> inputs;
  SizeFlags sizes;
};

struct Purpose {
  bool checks_indices = false;
  bool may_stage = false;
  bool is_timed = false;
};

struct Model {
  Purpose purpose;
  std::optional<weld::Reader> compiled;
  std::optional<Source> staged;  // An ONNX model that is no single graph.
  // Unless it is one of those: the model as the flags leave it, and at its
  // hints.
  OpenModel open;
  ModelGraph graph;

  std::vector<Port> ports;  // The inputs of a run.
  PortTypes types;          // Theirs, with the sizes that are open.
  std::map<std::string, Tensor> inputs;  // Those given, in the model's types.
  Sizes guessed;       // The open sizes that neither flags nor inputs have.
  double read_ms = 0;  // Of the model's file alone.

  Shapes shapes() const;
};

absl::StatusOr<Model> LoadModel(const ModelFlags& flags, Purpose purpose = {});

// For work that a .weld file cannot serve. `purpose` ends the error.
absl::Status CheckHasGraph(const ModelFlags& flags, const Model& model,
                           std::string_view purpose);

// Keeps `output`, which `flag` gave, from overwriting the model.
absl::Status CheckIsNotModel(const ModelFlags& flags,
                             const std::filesystem::path& output,
                             std::string_view flag);

// That of a run.
absl::StatusOr<Sizing> SizingOf(const Program& program, const Model& model);

// For a command that runs it.
void TellOfGuessedSizes(const Model& model);

}  // namespace weldnn::cli

#endif  // WELDNN_TOOLS_CLI_LOADING_MODEL_H_
