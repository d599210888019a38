#include "api/session/start.h"

#include <optional>
#include <utility>

#include "api/session/staged.h"
#include "api/session/stored.h"
#include "base/out_of_memory.h"
#include "base/status.h"

namespace weldnn {

absl::StatusOr<std::unique_ptr<SessionCore>> StartSession(
    const Context& context, Source source, const CompilingSettings& settings) {
  if (const auto* file = std::get_if<weld::Reader>(&source.content))
    return StartStoredSession(context, *file, settings.session);

  ModelSignature signature = source.signature;
  if (const auto* model = std::get_if<onnx::ModelDef>(&source.content)) {
    auto flow = CatchOutOfMemory([&] { return onnx::CutIntoStages(*model); });
    WELDNN_RETURN_IF_ERROR(source.Locate(flow.status()));
    if (*flow) {
      WELDNN_ASSIGN_OR_RETURN(std::unique_ptr<Stages> stages,
                              StartStages(context, **std::move(flow), signature,
                                          source.name, settings));
      WELDNN_ASSIGN_OR_RETURN(
          std::unique_ptr<SessionCore> core,
          SessionCore::Create(context, std::move(signature), settings.session));
      core->SetStages(std::move(stages));
      return core;
    }
  }
  auto planner =
      std::make_unique<CompilingPlanner>(context, std::move(source), settings);
  WELDNN_ASSIGN_OR_RETURN(std::optional<Plan> plan,
                          planner->PlanIfFixed(Ports(signature)));
  if (plan && signature.optional_inputs.empty()) {
    // There will be no other plan, so the model as it was read can go.
    planner.reset();
    for (size_t i = 0; i < signature.outputs.size(); ++i) {
      DeclaredPort& port = signature.outputs[i];
      const TensorType& type = plan->program().outputs[i].type;
      port.data_type = type.data_type;
      port.shape = Declare(port.name, type).shape;
    }
  }
  WELDNN_ASSIGN_OR_RETURN(
      std::unique_ptr<SessionCore> core,
      SessionCore::Create(context, std::move(signature), settings.session,
                          std::move(planner)));
  if (plan) core->AddPlan(*std::move(plan));
  return core;
}

}  // namespace weldnn
