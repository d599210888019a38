// The .npy files that --input names.

#ifndef WELDNN_TOOLS_CLI_LOADING_INPUT_FILES_H_
#define WELDNN_TOOLS_CLI_LOADING_INPUT_FILES_H_

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/cli/loading/sizes.h"
#include "weldnn/npy.h"
#include "weldnn/port.h"
#include "weldnn/tensor.h"

namespace weldnn::cli {

// All its maps are by the names of inputs.
class InputFiles {
 public:
  using Paths = std::map<std::string, std::filesystem::path>;
  using Tensors = std::map<std::string, Tensor>;

  static absl::StatusOr<InputFiles> Read(const Paths& paths);

  GivenShapes shapes() const;
  // Fails unless each is one of the model's inputs, and has its shape.
  absl::Status CheckFit(const PortTypes& declared) const;
  // Those that the importer may specialize on, being as small as shapes are.
  Tensors SmallValues() const;
  // In the ports' types. One that is converted, or is no port, gets a notice.
  absl::StatusOr<Tensors> TensorsFor(const std::vector<Port>& ports) const;

 private:
  std::string PlaceOf(const std::string& input) const;

  Paths paths_;
  std::map<std::string, NpyArray> arrays_;
};

}  // namespace weldnn::cli

#endif  // WELDNN_TOOLS_CLI_LOADING_INPUT_FILES_H_
