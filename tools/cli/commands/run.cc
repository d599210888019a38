// weldnn run

#include <algorithm>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "base/folder.h"
#include "base/status.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/print.h"
#include "tools/cli/running/outputs.h"
#include "tools/cli/running/runner.h"
#include "tools/cli/running/verify.h"
#include "weldnn/npy.h"

namespace weldnn::cli {
namespace {

// Outputs from made-up inputs serve a check, but would mislead anyone else.
absl::Status CheckInputsAreGiven(const Model& model, bool may_seed) {
  for (const Port& input : model.ports) {
    if (model.inputs.contains(input.name) ||
        std::ranges::count(input.type.shape, 0) > 0)
      continue;
    const std::string fact =
        absl::StrCat("input \"", input.name, "\" (", ToString(input.type), ")");
    if (!may_seed) {
      return Invalid(
          fact, " is missing; give it with --input ", input.name, "=FILE.npy",
          model.compiled
              ? ""
              : ", or add --verify to check the model on seeded values");
    }
    Notice(absl::StrCat(fact, " is not given, so it gets seeded values"));
  }
  return absl::OkStatus();
}

// For the reference evaluator, which takes numbers.
absl::StatusOr<Graph> GraphOfRun(const Model& model) {
  const PortTypes& inputs = model.graph.ports.inputs;
  if (SymbolsOf(inputs).empty()) return model.graph.graph;
  WELDNN_ASSIGN_OR_RETURN(ModelGraph fixed,
                          model.open.at(Fixed(inputs, model.shapes())));
  return std::move(fixed.graph);
}

struct Outputs {
  std::vector<Port> ports;
  std::vector<Tensor> tensors;
};

absl::StatusOr<std::vector<size_t>> NumbersOf(
    const std::vector<std::string>& names, const Runner& runner) {
  std::vector<size_t> numbers;
  for (const std::string& name : names) {
    WELDNN_ASSIGN_OR_RETURN(const size_t number,
                            runner.ports().FindOutput(name));
    if (std::ranges::count(numbers, number) == 0) numbers.push_back(number);
  }
  return numbers;
}

// With no numbers, all.
Outputs Choose(const Runner& runner, std::vector<size_t> numbers) {
  if (numbers.empty()) {
    numbers.resize(runner.outputs().size());
    std::iota(numbers.begin(), numbers.end(), 0);
  }
  Outputs chosen;
  for (const size_t number : numbers) {
    chosen.ports.push_back({runner.signature().outputs[number].name,
                            runner.outputs()[number].type});
    chosen.tensors.push_back(runner.outputs()[number]);
  }
  return chosen;
}

absl::Status WriteOutputs(const Outputs& outputs,
                          const std::filesystem::path& folder) {
  const auto& [ports, tensors] = outputs;
  std::vector<FolderEntry> files;
  for (const std::string& name : FileNames(ports)) {
    const Tensor& output = tensors[files.size()];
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
  WELDNN_ASSIGN_OR_RETURN(Model model,
                          LoadModel(model_flags, {.checks_indices = true,
                                                  .may_stage = !flags.verify}));
  if (flags.verify) {
    WELDNN_RETURN_IF_ERROR(
        CheckHasGraph(model_flags, model, "to verify it against"));
  }
  WELDNN_RETURN_IF_ERROR(CheckInputsAreGiven(model, flags.verify));
  // Otherwise the weights as they were read go once they are compiled.
  WELDNN_ASSIGN_OR_RETURN(const Graph graph,
                          flags.verify ? GraphOfRun(model) : Graph());
  WELDNN_ASSIGN_OR_RETURN(Runner runner,
                          Runner::Create(std::move(model), compiler));
  WELDNN_ASSIGN_OR_RETURN(const auto numbers, NumbersOf(flags.outputs, runner));
  WELDNN_RETURN_IF_ERROR(runner.Run());

  const Outputs outputs = Choose(runner, numbers);
  std::vector<Row> rows;
  for (const Port& port : outputs.ports) {
    rows.push_back({port.name, ToString(port.type),
                    Summarize(outputs.tensors[rows.size()])});
  }
  PrintTable("<<<", rows);
  if (!flags.output_dir.empty()) {
    WELDNN_RETURN_IF_ERROR(WriteOutputs(outputs, flags.output_dir));
  }
  return flags.verify ? Verify(graph, runner) : absl::OkStatus();
}

}  // namespace weldnn::cli
