// A compiled model together with tensors to run it on.

#ifndef WELDNN_TOOLS_CLI_RUNNER_H_
#define WELDNN_TOOLS_CLI_RUNNER_H_

#include <chrono>
#include <utility>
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

  absl::Status Run() {
    return compiled_.graph.Run(input_buffers_, output_buffers_);
  }
  // Adds each step's time to its entry.
  absl::Status Profile(absl::Span<std::chrono::nanoseconds> step_times) {
    return executable().Run(input_buffers_, output_buffers_, {}, step_times);
  }

  const Program& program() const { return executable().program(); }
  // In the program's order.
  const std::vector<Tensor>& inputs() const { return inputs_; }
  const std::vector<Tensor>& outputs() const { return outputs_; }
  // From the model as it was read to ready to run.
  double compile_ms() const { return compile_ms_; }
  bool was_cached() const { return compiled_.was_cached; }

 private:
  Runner(Internals::Compiled compiled, double compile_ms)
      : compiled_(std::move(compiled)), compile_ms_(compile_ms) {}

  const Executable& executable() const {
    return Internals::ExecutableOf(compiled_.graph);
  }

  Internals::Compiled compiled_;
  double compile_ms_;
  std::vector<Tensor> inputs_;
  std::vector<Tensor> outputs_;
  std::vector<InputBuffer> input_buffers_;
  std::vector<OutputBuffer> output_buffers_;
};

}  // namespace weldnn::cli

#endif  // WELDNN_TOOLS_CLI_RUNNER_H_
