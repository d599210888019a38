#include "tools/cli/model.h"

#include <algorithm>
#include <string_view>
#include <system_error>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "base/file.h"
#include "base/status.h"
#include "formats/file_kind.h"
#include "tools/cli/print.h"
#include "tools/cli/timing.h"
#include "weldnn/npy.h"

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

absl::StatusOr<Source> Read(const std::filesystem::path& path,
                            const OnnxOptions& options, onnx::Duties duties) {
  if (HasExtension(path, ".onnx")) {
    WELDNN_ASSIGN_OR_RETURN(const Source open, ReadSource(path));
    absl::StatusOr<onnx::Specialization> graph =
        Specialize(std::get<onnx::ModelDef>(open.content), options, duties);
    WELDNN_RETURN_IF_ERROR(open.Locate(graph.status()));
    return SourceOf(*std::move(graph));
  }
  const bool is_json = HasExtension(path, ".json");
  if (!is_json && !HasExtension(path, ".weld")) {
    return Invalid(path.string(),
                   ": is of no known kind; a model's name must end in .onnx, "
                   ".json or .weld");
  }
  if (!options.dims.empty()) {
    return Invalid(path.string(), ": --dim sets \"",
                   options.dims.begin()->first, "\", but ",
                   is_json ? "graph JSON" : "a .weld file",
                   " has no symbolic dimensions");
  }
  return ReadSource(path);
}

// Lets the importer specialize on `array`, if it is as small as shapes are.
void OfferValue(const std::string& name, const NpyArray& array,
                OnnxOptions& options) {
  constexpr int64_t kMaxElements = 1024;
  const int64_t count = ElementCount(array.shape);
  if (count == 0 || count > kMaxElements) return;
  const absl::StatusOr<Tensor> value = ToTensor(
      array, array.kind == 'f' ? DataType::kFloat32 : DataType::kInt64);
  if (value.ok()) options.input_values[name] = *value;
}

absl::StatusOr<Tensor> FitInput(const std::vector<Port>& ports,
                                const std::string& name,
                                const NpyArray& array) {
  const auto input = std::ranges::find(ports, name, &Port::name);
  if (input == ports.end()) {
    const std::string names =
        absl::StrJoin(ports, ", ", [](std::string* text, const Port& other) {
          absl::StrAppend(text, "\"", other.name, "\"");
        });
    return Invalid("the model has no such input; it has ",
                   names.empty() ? "none" : names);
  }
  const TensorType& type = input->type;
  if (array.shape != type.shape) {
    return Invalid("holds ", array.type_name(), ToString(array.shape),
                   ", but the model takes ", ToString(type));
  }
  return ToTensor(array, type.data_type);
}

}  // namespace

const Graph* Model::graph() const {
  const auto* specialized = std::get_if<onnx::Specialization>(&source.content);
  return specialized != nullptr ? &specialized->graph : nullptr;
}

absl::StatusOr<Model> LoadModel(const ModelFlags& flags, onnx::Duties duties) {
  std::map<std::string, NpyArray> arrays;
  OnnxOptions options = {.dims = flags.dims};
  for (const auto& [name, path] : flags.inputs) {
    WELDNN_ASSIGN_OR_RETURN(arrays[name], ReadNpy(path));
    options.input_shapes[name] = arrays[name].shape;
    OfferValue(name, arrays[name], options);
  }

  const Stopwatch stopwatch;
  absl::StatusOr<Source> source = Read(flags.path, options, duties);
  if (!source.ok()) return Explain(flags.path, source.status());
  Model model = {.source = *std::move(source), .read_ms = stopwatch.ms()};

  const std::vector<Port> ports = InputsOf(model);
  for (const auto& [name, array] : arrays) {
    const std::string place =
        absl::StrCat("input \"", name, "\": ", flags.inputs.at(name).string());
    // The importer has refused any name that the model lacks.
    if (HasExtension(flags.path, ".onnx") &&
        std::ranges::count(ports, name, &Port::name) == 0) {
      if (array.data.size() > 0)
        Notice(place + ": the model is specialized on this value");
      continue;
    }
    const absl::StatusOr<Tensor> tensor = FitInput(ports, name, array);
    if (!tensor.ok()) return At(place, tensor.status());
    if (tensor->data.data() != array.data.data()) {
      Notice(absl::StrCat(place, ": converted from ", array.type_name(), " to ",
                          tensor->type.data_type));
    }
    model.inputs[name] = *tensor;
  }
  return model;
}

absl::Status CheckHasGraph(const ModelFlags& flags, const Model& model,
                           std::string_view purpose) {
  if (model.graph()) return absl::OkStatus();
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

std::vector<Port> InputsOf(const Model& model) {
  if (model.compiled()) return model.compiled()->inputs();
  std::vector<Port> ports;
  for (const auto& [name, value] : model.graph()->inputs)
    ports.push_back({name, model.graph()->values[value].type});
  return ports;
}

}  // namespace weldnn::cli
