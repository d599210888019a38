// A session together with tensors to run it on.

#ifndef WELDNN_TOOLS_CLI_RUNNER_H_
#define WELDNN_TOOLS_CLI_RUNNER_H_

#include <chrono>
#include <memory>
#include <optional>
#include <string>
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
  // For timing, after PrepareForTiming: just the program, which adds each
  // step's time to its entry if there are any.
  absl::Status PrepareForTiming();
  absl::Status RunBare(absl::Span<std::chrono::nanoseconds> step_times = {}) {
    if (!choice_) return RunStages(step_times);
    return choice_->plan->executable().Run(choice_->sizing, input_buffers_,
                                           output_buffers_, {}, step_times);
  }

  // With its figures at the sizes of the inputs.
  const Program& program() const { return program_; }
  const ModelSignature& signature() const { return session_->signature(); }
  const Ports& ports() const { return session_->ports(); }
  // In the program's order. It may have one more output, which is no user's.
  const std::vector<Tensor>& inputs() const { return inputs_; }
  const std::vector<Tensor>& outputs() const { return outputs_; }
  // From the model as it was read to ready to run.
  double compile_ms() const { return compile_ms_; }
  bool was_cached() const;

 private:
  Runner() = default;

  absl::Status MakeInputs(const Model& model);
  std::vector<InputView> Views() const;
  absl::Status RunStages(absl::Span<std::chrono::nanoseconds> step_times);

  std::unique_ptr<SessionCore> session_;
  std::optional<SessionCore::Choice> choice_;  // Unless it has stages.
  Program program_;
  std::vector<std::string> input_names_;
  std::vector<Tensor> inputs_;
  std::vector<Tensor> outputs_;
  std::vector<InputBuffer> input_buffers_;
  std::vector<OutputBuffer> output_buffers_;
  double compile_ms_ = 0;
};

}  // namespace weldnn::cli

#endif  // WELDNN_TOOLS_CLI_RUNNER_H_
