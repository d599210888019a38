// A session together with tensors to run it on.

#ifndef WELDNN_TOOLS_CLI_RUNNER_H_
#define WELDNN_TOOLS_CLI_RUNNER_H_

#include <chrono>
#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "api/session/core.h"
#include "runtime/executable.h"
#include "tools/cli/compiler.h"
#include "tools/cli/model.h"
#include "weldnn/tensor.h"

namespace weldnn::cli {

class Runner {
 public:
  // An input that the model was not given is seeded.
  static absl::StatusOr<Runner> Create(Model model,
                                       const CompilerFlags& compiler);

  // An index out of range gets a notice.
  absl::Status Run();
  // For timing, after AllocateOutputs: just the program, which adds each step's
  // time to its entry if there are any.
  absl::Status AllocateOutputs();
  absl::Status RunBare(absl::Span<std::chrono::nanoseconds> step_times = {}) {
    return plan_->executable().Run(input_buffers_, output_buffers_, {},
                                   step_times);
  }

  const Program& program() const { return plan_->executable().program(); }
  const Ports& ports() const { return session_->ports(); }
  // In the program's order. It may have one more output, which is no user's.
  const std::vector<Tensor>& inputs() const { return inputs_; }
  const std::vector<Tensor>& outputs() const { return outputs_; }
  // From the model as it was read to ready to run.
  double compile_ms() const { return compile_ms_; }
  bool was_cached() const { return plan_->compiled.was_cached; }

 private:
  Runner() = default;

  std::unique_ptr<SessionCore> session_;
  std::shared_ptr<const Plan> plan_;  // Its only one.
  std::vector<Tensor> inputs_;
  std::vector<Tensor> outputs_;
  std::vector<InputBuffer> input_buffers_;
  std::vector<OutputBuffer> output_buffers_;
  double compile_ms_ = 0;
};

}  // namespace weldnn::cli

#endif  // WELDNN_TOOLS_CLI_RUNNER_H_
