#include "tools/cli/measuring/bare_run.h"

#include <memory>
#include <utility>
#include <vector>

#include "base/status.h"

namespace weldnn::cli {
namespace {

struct Call {
  SessionCore::Choice choice;
  RunInputs inputs;
  std::vector<Tensor> outputs;
  std::vector<InputBuffer> reads;
  std::vector<OutputBuffer> writes;
};

}  // namespace

absl::StatusOr<RunOnce> BareRun(SessionCore::Choice choice, RunInputs inputs) {
  const auto call =
      std::make_shared<Call>(std::move(choice), std::move(inputs));
  for (const InputView& view : call->inputs.Views())
    call->reads.emplace_back(view.name, view.data, view.bytes);
  for (const Port& port : call->choice.plan->program().outputs) {
    const TensorType& type = call->choice.sizing.output(call->outputs.size());
    Tensor& tensor = call->outputs.emplace_back(type);
    if (type.element_count() > 0) {
      WELDNN_ASSIGN_OR_RETURN(tensor, Tensor::Zeros(type));
    }
    call->writes.emplace_back(port.name, tensor.data.mutable_data(),
                              tensor.data.size());
  }
  return [call](CallObserver* observer) {
    const auto& [plan, sizing] = call->choice;
    if (observer != nullptr) observer->StartPlan(plan);
    absl::Status status =
        plan->executable().Run(sizing, call->reads, call->writes, {}, observer);
    if (observer != nullptr) observer->EndPlan(sizing, /*is_void=*/false);
    return status;
  };
}

}  // namespace weldnn::cli
