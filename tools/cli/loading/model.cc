#include "tools/cli/loading/model.h"

#include <algorithm>
#include <string_view>
#include <system_error>
#include <utility>
#include <variant>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "api/driver/likely_sizes.h"
#include "base/file.h"
#include "base/status.h"
#include "formats/file_kind.h"
#include "formats/onnx/flow/flow.h"
#include "graph/sizes.h"
#include "tools/cli/loading/input_files.h"
#include "tools/cli/measuring/timing.h"
#include "tools/cli/print.h"

namespace weldnn::cli {
namespace {

// Says what the file is, where that helps more than the loader's `error`.
absl::Status Explain(const std::filesystem::path& path,
                     const absl::Status& error) {
  std::error_code ignored;
  // A pipe cannot be read again.
  if (std::filesystem::is_fifo(path, ignored)) return error;
  WELDNN_ASSIGN_OR_RETURN(const Buffer file, MapFile(path));
  const absl::Status kind = ExplainModelError(AsText(file), error);
  return kind == error ? error : At(path.string(), kind);
}

bool HasExtension(const std::filesystem::path& path, std::string_view wanted) {
  return absl::EqualsIgnoreCase(path.extension().string(), wanted);
}

// An input that has a weight is among them only if it is given.
absl::StatusOr<PortTypes> InputsOf(const onnx::ModelDef& model,
                                   const GivenShapes& shapes) {
  PortTypes inputs;
  for (const onnx::InputDef& input : model.graph.inputs) {
    const auto given = shapes.find(input.name);
    if (given == shapes.end() && model.graph.initializers.contains(input.name))
      continue;
    WELDNN_RETURN_IF_ERROR(
        At("input '" + input.name + "'", input.data_type.status()));
    if (!input.shape && given == shapes.end()) {
      return Invalid(
          "input '", input.name,
          "' has no shape in the model; give the input with --input");
    }
    inputs.emplace_back(
        input.name,
        ValueType(*input.data_type, input.shape ? DeclaredShape(*input.shape)
                                                : Dims(given->second)));
  }
  return inputs;
}

absl::StatusOr<PortTypes> InputsOf(const weld::Reader& file) {
  PortTypes inputs;
  for (const auto& [name, type] : file.inputs())
    inputs.emplace_back(name, type);
  if (!file.is_open()) return inputs;
  WELDNN_ASSIGN_OR_RETURN(const auto pool, ThreadPool::Create(0));
  WELDNN_ASSIGN_OR_RETURN(
      const Program program,
      file.Read(file.Choose(HostInstructionSet()).value_or(0), *pool));
  inputs.clear();
  for (size_t i = 0; i < program.inputs.size(); ++i)
    inputs.emplace_back(program.inputs[i].name, InputType(program, i));
  return inputs;
}

absl::StatusOr<PortTypes> InputsOf(const Source& source,
                                   const GivenShapes& shapes) {
  if (const auto* model = std::get_if<onnx::ModelDef>(&source.content))
    return InputsOf(*model, shapes);
  if (const auto* file = std::get_if<weld::Reader>(&source.content))
    return InputsOf(*file);
  return std::get<ModelGraph>(source.content).ports.inputs;
}

// Says where `model` came from in each error of its imports.
OpenModel Located(OpenModel model, std::string name) {
  model.make = [make = std::move(model.make), name = std::move(name)](
                   const PortTypes& inputs, onnx::Duties duties) {
    absl::StatusOr<ModelGraph> graph = make(inputs, duties);
    return graph.ok() ? std::move(graph) : At(name, graph.status());
  };
  return model;
}

absl::StatusOr<OpenModel> SettleGraph(const ModelGraph& own,
                                      const PortTypes& inputs) {
  Sizes settled;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Dims& shape = inputs[i].second.shape;
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      const Symbol* symbol = AsSymbol(own.ports.inputs[i].second.shape[axis]);
      if (symbol != nullptr && shape[axis].is_number())
        settled[symbol->name] = shape[axis].number();
    }
  }
  WELDNN_ASSIGN_OR_RETURN(Graph graph, WithSomeSizes(own.graph, settled));
  OpenModel model = OpenModelOf(std::move(graph));
  model.inputs = inputs;
  return model;
}

absl::Status CheckName(const std::filesystem::path& path) {
  for (const std::string_view extension : {".onnx", ".json", ".weld"}) {
    if (HasExtension(path, extension)) return absl::OkStatus();
  }
  return Invalid(path.string(),
                 ": is of no known kind; a model's name must end in .onnx, "
                 ".json or .weld");
}

bool HasStages(const Source& source) {
  const auto* model = std::get_if<onnx::ModelDef>(&source.content);
  return model != nullptr &&
         onnx::CutIntoStages(*model).value_or(std::nullopt).has_value();
}

// Fills in all that the model's file gives.
absl::Status Read(const ModelFlags& flags, const InputFiles& files,
                  Model& model) {
  const std::string name = flags.path.string();
  WELDNN_RETURN_IF_ERROR(CheckName(flags.path));
  WELDNN_ASSIGN_OR_RETURN(Source source, ReadSource(flags.path));
  const GivenShapes given = files.shapes();
  const absl::StatusOr<PortTypes> declared = InputsOf(source, given);
  WELDNN_RETURN_IF_ERROR(source.Locate(declared.status()));
  WELDNN_RETURN_IF_ERROR(files.CheckFit(*declared));
  const auto* own = std::get_if<ModelGraph>(&source.content);
  absl::StatusOr<PortTypes> inputs = Settle(
      *declared, flags.sizes, given, /*names_may_differ=*/own == nullptr);
  WELDNN_RETURN_IF_ERROR(At(name, inputs.status()));

  if (const auto* file = std::get_if<weld::Reader>(&source.content)) {
    model.compiled = *file;
  } else {
    absl::StatusOr<OpenModel> open =
        own != nullptr
            ? SettleGraph(*own, *inputs)
            : OpenModelOf(std::get<onnx::ModelDef>(source.content), *inputs,
                          files.SmallValues(), model.purpose.checks_indices);
    WELDNN_RETURN_IF_ERROR(At(name, open.status()));
    model.open = Located(*std::move(open), name);
    absl::StatusOr<ModelGraph> graph = AtLikelySizes(model.open);
    if (model.purpose.may_stage && absl::IsUnimplemented(graph.status()) &&
        HasStages(source)) {
      model.staged = std::move(source);
      inputs = AtFirstGuess(*inputs);
    } else {
      WELDNN_ASSIGN_OR_RETURN(model.graph, std::move(graph));
      inputs = model.graph.ports.inputs;
    }
  }
  const Shapes shapes = ShapesOfRun(*inputs, given);
  for (const auto& [input, type] : *inputs)
    model.ports.push_back(
        {input, {type.data_type, shapes[model.ports.size()]}});
  model.types = *inputs;
  model.guessed = HintsOf(*inputs);
  for (const auto& [symbol, size] : flags.sizes.hints)
    model.guessed.erase(symbol);
  return absl::OkStatus();
}

}  // namespace

Shapes Model::shapes() const {
  Shapes shapes;
  for (const Port& port : ports) shapes.push_back(port.type.shape);
  return shapes;
}

absl::StatusOr<Model> LoadModel(const ModelFlags& flags, Purpose purpose) {
  WELDNN_ASSIGN_OR_RETURN(const InputFiles files,
                          InputFiles::Read(flags.inputs));
  Model model = {.purpose = purpose};
  const Stopwatch stopwatch;
  if (const absl::Status status = Read(flags, files, model); !status.ok())
    return Explain(flags.path, status);
  model.read_ms = stopwatch.ms();
  WELDNN_ASSIGN_OR_RETURN(model.inputs, files.TensorsFor(model.ports));

  return model;
}

absl::Status CheckHasGraph(const ModelFlags& flags, const Model& model,
                           std::string_view purpose) {
  if (!model.compiled) return absl::OkStatus();
  return Invalid(flags.path.string(), ": is compiled already, and holds no ",
                 "graph ", purpose, "; give the .onnx or .json file");
}

absl::Status CheckIsNotModel(const ModelFlags& flags,
                             const std::filesystem::path& output,
                             std::string_view flag) {
  std::error_code absent;
  if (!std::filesystem::equivalent(flags.path, output, absent))
    return absl::OkStatus();
  return Invalid(output.string(), ": is the model itself; give ", flag,
                 " another file");
}

absl::StatusOr<Sizing> SizingOf(const Program& program, const Model& model) {
  std::vector<absl::Span<const int64_t>> shapes;
  for (const Port& port : model.ports) shapes.emplace_back(port.type.shape);
  return Sizing::Of(program, shapes);
}

void TellOfGuessedSizes(const Model& model) {
  if (model.guessed.empty()) return;
  Notice(absl::StrCat(
      "taking ", absl::StrJoin(model.guessed, ", ", absl::PairFormatter("=")),
      "; give other sizes with --dim or --hint"));
}

}  // namespace weldnn::cli
