// A session together with tensors to run it on.

#ifndef WELDNN_TOOLS_CLI_RUNNING_RUNNER_H_
#define WELDNN_TOOLS_CLI_RUNNING_RUNNER_H_

#include <memory>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "api/session/core.h"
#include "tools/cli/loading/compiler.h"
#include "tools/cli/loading/model.h"
#include "tools/cli/loading/run_inputs.h"
#include "tools/cli/measuring/timing.h"
#include "weldnn/tensor.h"

namespace weldnn::cli {

class Runner {
 public:
  // A model's stages compile as the first run reaches them, and any other here.
  static absl::StatusOr<Runner> Create(Model model,
                                       const CompilerFlags& compiler);

  // An index out of range gets a notice.
  absl::Status Run(CallObserver* observer = nullptr);
  // Just the program, or with stages a call of Run. It refers to the runner.
  absl::StatusOr<RunOnce> ForTiming();

  bool has_stages() const { return !choice_; }
  // Unless it has stages. Its figures are at the sizes of the inputs.
  const Program& program() const { return program_; }
  const ModelSignature& signature() const { return session_->signature(); }
  const Ports& ports() const { return session_->ports(); }
  // In the program's order. It may have one more output, which is no user's.
  const std::vector<Tensor>& inputs() const { return inputs_.tensors; }
  const std::vector<Tensor>& outputs() const { return outputs_; }
  // From the model as it was read to ready to run, but for any stages.
  double compile_ms() const { return compile_ms_; }
  bool was_cached() const;

 private:
  Runner() = default;

  std::unique_ptr<SessionCore> session_;
  std::optional<SessionCore::Choice> choice_;  // Unless it has stages.
  Program program_;
  RunInputs inputs_;
  std::vector<Tensor> outputs_;
  double compile_ms_ = 0;
};

}  // namespace weldnn::cli

#endif  // WELDNN_TOOLS_CLI_RUNNING_RUNNER_H_
