#include "api/session/stored.h"

#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "base/memory_budget.h"
#include "base/status.h"
#include "runtime/weld/load.h"

namespace weldnn {
namespace {

// As the first program has it, less what another contradicts.
DeclaredPort DeclareOutput(const std::vector<Program>& programs, size_t i) {
  DeclaredPort port =
      Declare(programs[0].outputs[i].name, OutputType(programs[0], i));
  for (const Program& program : programs) {
    const Dims shape = OutputType(program, i).shape;
    if (shape.size() != port.shape->size()) return {port.name, port.data_type};
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      std::optional<int64_t>& size = (*port.shape)[axis].size;
      if (size && shape[axis] != *size) size.reset();
    }
  }
  return port;
}

absl::StatusOr<ModelSignature> SignatureOf(
    const std::vector<Program>& programs) {
  const Program& first = programs[0];
  for (const Program& program : programs) {
    if (program.outputs.size() != first.outputs.size())
      return Invalid("the file's programs are not of one model");
  }
  ModelSignature signature;
  for (size_t i = 0; i < first.inputs.size(); ++i)
    signature.inputs.push_back(
        Declare(first.inputs[i].name, InputType(first, i)));
  for (size_t i = 0; i < first.outputs.size(); ++i)
    signature.outputs.push_back(DeclareOutput(programs, i));
  return signature;
}

}  // namespace

bool IsWeldName(const std::filesystem::path& path) {
  return absl::EqualsIgnoreCase(path.extension().string(), ".weld");
}

absl::StatusOr<std::unique_ptr<SessionCore>> StartStoredSession(
    const Context& context, const weld::Reader& file,
    SessionCore::Settings settings) {
  const Internals::Site site(context);
  const auto read = [&] {
    const MemoryBudget::Scope scope(site.budget.get());
    return weld::ReadForHost(file, site.pool);
  };
  WELDNN_ASSIGN_OR_RETURN(std::vector<Program> programs, read());
  WELDNN_ASSIGN_OR_RETURN(ModelSignature signature, SignatureOf(programs));
  WELDNN_ASSIGN_OR_RETURN(
      std::unique_ptr<SessionCore> core,
      SessionCore::Create(context, std::move(signature), std::move(settings)));
  const bool shares = file.is_open();
  for (Program& program : programs) {
    WELDNN_ASSIGN_OR_RETURN(CompiledGraph loaded,
                            Internals::Load(site, std::move(program), shares));
    WELDNN_ASSIGN_OR_RETURN(
        Plan plan, Plan::Of({std::move(loaded), /*was_cached=*/true, shares},
                            core->ports()));
    core->AddPlan(std::move(plan));
  }
  return core;
}

}  // namespace weldnn
