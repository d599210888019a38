// A compiled model together with tensors to run it on.

#ifndef WELDNN_TOOLS_CLI_RUNNER_H_
#define WELDNN_TOOLS_CLI_RUNNER_H_

#include <chrono>
#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "runtime/executable.h"
#include "tools/cli/compiler.h"
#include "tools/cli/model.h"
#include "weldnn/tensor.h"

namespace weldnn::cli {

class Runner {
 public:
  // An input that the model was not given is seeded.
  static absl::StatusOr<Runner> Create(const Model& model,
                                       const CompilerFlags& compiler);

  absl::Status Run(absl::Span<std::chrono::nanoseconds> step_times = {}) {
    return executable_->Run(input_buffers_, output_buffers_, {}, step_times);
  }

  const Program& program() const { return executable_->program(); }
  // In the program's order.
  const std::vector<Tensor>& inputs() const { return inputs_; }
  const std::vector<Tensor>& outputs() const { return outputs_; }
  // From the model as it was read to ready to run.
  double compile_ms() const { return compile_ms_; }
  bool was_cached() const { return was_cached_; }

 private:
  Runner() = default;

  std::unique_ptr<Executable> executable_;
  std::vector<Tensor> inputs_;
  std::vector<Tensor> outputs_;
  std::vector<InputBuffer> input_buffers_;
  std::vector<OutputBuffer> output_buffers_;
  double compile_ms_ = 0;
  bool was_cached_ = false;
};

}  // namespace weldnn::cli

#endif  // WELDNN_TOOLS_CLI_RUNNER_H_
