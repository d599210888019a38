// Runs a model for `inspect`, which is worth something even if that fails. So a
// model that cannot run here, refuses its inputs or takes too long gets a
// notice and no times.

#ifndef WELDNN_TOOLS_CLI_MEASURING_SURVEY_H_
#define WELDNN_TOOLS_CLI_MEASURING_SURVEY_H_

#include "absl/status/statusor.h"
#include "runtime/program.h"
#include "tools/cli/loading/compiler.h"
#include "tools/cli/loading/model.h"
#include "tools/cli/report/report.h"

namespace weldnn::cli {

// These time runs for about `seconds`, and give one up after ten times as long.

// `report` is that of `program`.
void AddTimes(const Model& model, Program program, double seconds,
              ProgramReport& report);

// Only a run tells which stages a model has, so it gets one even for 0 seconds.
// It is an error if that comes to no kernel.
absl::StatusOr<ProgramReport> DescribeStages(Model model,
                                             const CompilerFlags& compiler,
                                             double seconds);

}  // namespace weldnn::cli

#endif  // WELDNN_TOOLS_CLI_MEASURING_SURVEY_H_
