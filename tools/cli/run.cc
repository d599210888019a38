// weldnn run

#include <string>
#include <vector>

#include "base/folder.h"
#include "base/status.h"
#include "tools/cli/commands.h"
#include "tools/cli/outputs.h"
#include "tools/cli/print.h"
#include "tools/cli/runner.h"
#include "tools/cli/verify.h"
#include "weldnn/npy.h"

namespace weldnn::cli {
namespace {

// Outputs from made-up inputs serve a check, but would mislead anyone else.
absl::Status CheckInputsAreGiven(const Model& model, bool may_seed) {
  for (const Port& input : InputsOf(model)) {
    if (model.inputs.contains(input.name)) continue;
    const std::string fact =
        absl::StrCat("input \"", input.name, "\" (", ToString(input.type), ")");
    if (!may_seed) {
      return Invalid(
          fact, " is missing; give it with --input ", input.name, "=FILE.npy",
          model.graph ? ", or add --verify to check the model on seeded values"
                      : "");
    }
    Notice(absl::StrCat(fact, " is not given, so it gets seeded values"));
  }
  return absl::OkStatus();
}

absl::Status WriteOutputs(const Runner& runner,
                          const std::filesystem::path& folder) {
  const std::vector<Port>& ports = runner.program().outputs;
  std::vector<FolderEntry> files;
  for (const std::string& name : FileNames(ports)) {
    const Tensor& output = runner.outputs()[files.size()];
    files.push_back({name, [&output](const std::filesystem::path& path) {
                       return WriteNpy(path, output);
                     }});
  }
  WELDNN_RETURN_IF_ERROR(WriteTogether(folder, files));
  for (size_t i = 0; i < ports.size(); ++i) {
    PrintLine(absl::StrCat("wrote ", ports[i].name, " to ",
                           (folder / files[i].name).string()));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status Run(const ModelFlags& model_flags, const CompilerFlags& compiler,
                 const RunFlags& flags) {
  WELDNN_ASSIGN_OR_RETURN(Model model, LoadModel(model_flags));
  if (flags.verify) {
    WELDNN_RETURN_IF_ERROR(
        CheckHasGraph(model_flags, model, "to verify it against"));
  }
  WELDNN_RETURN_IF_ERROR(CheckInputsAreGiven(model, flags.verify));
  WELDNN_ASSIGN_OR_RETURN(Runner runner, Runner::Create(model, compiler));
  if (!flags.verify) model = {};  // Frees the weights as they were read.
  WELDNN_RETURN_IF_ERROR(runner.Run());

  std::vector<Row> rows;
  for (const Port& port : runner.program().outputs) {
    rows.push_back({port.name, ToString(port.type),
                    Summarize(runner.outputs()[rows.size()])});
  }
  PrintTable("<<<", rows);
  if (!flags.output_dir.empty()) {
    WELDNN_RETURN_IF_ERROR(WriteOutputs(runner, flags.output_dir));
  }
  return flags.verify ? Verify(*model.graph, runner) : absl::OkStatus();
}

}  // namespace weldnn::cli
