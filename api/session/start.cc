#include "api/session/start.h"

#include <optional>
#include <utility>

#include "api/session/stored.h"
#include "base/status.h"

namespace weldnn {

absl::StatusOr<std::unique_ptr<SessionCore>> StartSession(
    const Context& context, Source source, const CompilingSettings& settings) {
  if (const auto* file = std::get_if<weld::Reader>(&source.content))
    return StartStoredSession(context, *file, settings.session);

  ModelSignature signature = source.signature;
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
