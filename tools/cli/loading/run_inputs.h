// The tensors that a command runs a model on.

#ifndef WELDNN_TOOLS_CLI_LOADING_RUN_INPUTS_H_
#define WELDNN_TOOLS_CLI_LOADING_RUN_INPUTS_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "api/session/ports.h"
#include "tools/cli/loading/model.h"
#include "weldnn/tensor.h"

namespace weldnn::cli {

// In the order of the model's ports.
struct RunInputs {
  // One that the model was not given is seeded.
  static absl::StatusOr<RunInputs> Of(const Model& model);

  std::vector<InputView> Views() const;

  std::vector<std::string> names;
  std::vector<Tensor> tensors;
};

}  // namespace weldnn::cli

#endif  // WELDNN_TOOLS_CLI_LOADING_RUN_INPUTS_H_
