#include "tools/cli/loading/run_inputs.h"

#include <algorithm>

#include "base/quoted.h"
#include "base/status.h"
#include "tools/cli/loading/seeded.h"

namespace weldnn::cli {

absl::StatusOr<RunInputs> RunInputs::Of(const Model& model) {
  RunInputs inputs;
  Seeded seeded;
  for (const auto& [name, type] : model.ports) {
    inputs.names.push_back(name);
    Tensor& tensor = inputs.tensors.emplace_back(type);
    if (std::ranges::count(type.shape, 0) > 0) continue;
    WELDNN_RETURN_IF_ERROR(At("input " + Quoted(name), CheckLimits(type)));
    if (model.inputs.contains(name)) {
      // A mapped file's small pages would make a benchmark depend on where its
      // inputs came from.
      const Buffer& data = model.inputs.at(name).data;
      WELDNN_ASSIGN_OR_RETURN(tensor.data,
                              Buffer::CopyOf(data.data(), data.size()));
      continue;
    }
    WELDNN_ASSIGN_OR_RETURN(tensor, seeded.NextTensor(type));
    // Attention skips what a mask hides, and a decoder takes its sum for the
    // length of its cache.
    if (model.purpose.is_timed && name.ends_with("attention_mask") &&
        !IsFloat(type.data_type)) {
      for (int64_t i = 0; i < type.element_count(); ++i) tensor.Set(i, 1);
    }
  }
  return inputs;
}

std::vector<InputView> RunInputs::Views() const {
  std::vector<InputView> views;
  for (const std::string& name : names)
    views.push_back(ViewOf(name, tensors[views.size()]));
  return views;
}

}  // namespace weldnn::cli
