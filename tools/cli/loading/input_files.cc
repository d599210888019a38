#include "tools/cli/loading/input_files.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "base/status.h"
#include "tools/cli/print.h"

namespace weldnn::cli {
namespace {

absl::Status CheckFits(const PortTypes& declared, const std::string& name,
                       const NpyArray& array) {
  const auto input =
      std::ranges::find(declared, name, &PortTypes::value_type::first);
  if (input == declared.end()) {
    const std::string names =
        absl::StrJoin(declared, ", ", [](std::string* text, const auto& other) {
          absl::StrAppend(text, "\"", other.first, "\"");
        });
    return Invalid("the model has no such input; it has ",
                   names.empty() ? "none" : names);
  }
  const auto fits = [](const Dim& extent, int64_t size) {
    return !extent.is_number() || extent == size;
  };
  if (std::ranges::equal(input->second.shape, array.shape, fits))
    return absl::OkStatus();
  return Invalid("holds ", array.type_name(), ToString(array.shape),
                 ", but the model takes ", input->second);
}

}  // namespace

absl::StatusOr<InputFiles> InputFiles::Read(const Paths& paths) {
  InputFiles files;
  files.paths_ = paths;
  for (const auto& [name, path] : paths) {
    WELDNN_ASSIGN_OR_RETURN(files.arrays_[name], ReadNpy(path));
  }
  return files;
}

std::string InputFiles::PlaceOf(const std::string& input) const {
  return absl::StrCat("input \"", input, "\": ", paths_.at(input).string());
}

GivenShapes InputFiles::shapes() const {
  GivenShapes shapes;
  for (const auto& [name, array] : arrays_) shapes[name] = array.shape;
  return shapes;
}

absl::Status InputFiles::CheckFit(const PortTypes& declared) const {
  for (const auto& [name, array] : arrays_)
    WELDNN_RETURN_IF_ERROR(At(PlaceOf(name), CheckFits(declared, name, array)));
  return absl::OkStatus();
}

InputFiles::Tensors InputFiles::SmallValues() const {
  constexpr int64_t kMaxElements = 1024;
  Tensors values;
  for (const auto& [name, array] : arrays_) {
    const int64_t count = ElementCount(array.shape);
    if (count == 0 || count > kMaxElements) continue;
    const absl::StatusOr<Tensor> value = ToTensor(
        array, array.kind == 'f' ? DataType::kFloat64 : DataType::kInt64);
    if (value.ok()) values[name] = *value;
  }
  return values;
}

absl::StatusOr<InputFiles::Tensors> InputFiles::TensorsFor(
    const std::vector<Port>& ports) const {
  Tensors tensors;
  for (const auto& [name, array] : arrays_) {
    const std::string place = PlaceOf(name);
    const auto port = std::ranges::find(ports, name, &Port::name);
    if (port == ports.end()) {
      if (array.data.size() > 0)
        Notice(place + ": the model is specialized on this value");
      continue;
    }
    if (array.data.size() == 0) {
      tensors[name] = {port->type};
      continue;
    }
    const absl::StatusOr<Tensor> tensor = ToTensor(array, port->type.data_type);
    if (!tensor.ok()) return At(place, tensor.status());
    if (tensor->data.data() != array.data.data()) {
      Notice(absl::StrCat(place, ": converted from ", array.type_name(), " to ",
                          tensor->type.data_type));
    }
    tensors[name] = *tensor;
  }
  return tensors;
}

}  // namespace weldnn::cli
