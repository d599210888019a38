// weldnn inspect

#include "base/status.h"
#include "tools/cli/commands.h"
#include "tools/cli/report.h"

namespace weldnn::cli {

absl::Status Inspect(const ModelFlags& model_flags,
                     const CompilerOptions& options,
                     const InspectFlags& flags) {
  WELDNN_ASSIGN_OR_RETURN(const Model model, LoadModel(model_flags));
  WELDNN_ASSIGN_OR_RETURN(const Program program,
                          CompileProgram(model.graph, options));
  const ProgramReport report = Describe(program, options.threads);
  flags.json ? PrintJson(report) : PrintText(report);
  return absl::OkStatus();
}

}  // namespace weldnn::cli
