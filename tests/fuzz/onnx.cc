// The fuzz target for ONNX models.

#include "weldnn/onnx.h"

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "base/memory_budget.h"
#include "base/status.h"
#include "formats/onnx/import.h"
#include "tests/fuzz/check_graph.h"
#include "tests/fuzz/onnx_flow.h"
#include "tests/fuzz/onnx_stage.h"
#include "tests/fuzz/target.h"

namespace weldnn::fuzz {
namespace {

// In a wild call, an extent may be 0, and other than the model declares.
absl::StatusOr<onnx::Data> DrawInputs(const ModelSignature& signature,
                                      bool is_wild, Draw& draw) {
  std::map<std::string, int64_t> sizes;
  onnx::Data inputs;
  for (const DeclaredPort& port : signature.inputs) {
    TensorType type = {port.data_type.value_or(DataType::kFloat32)};
    for (const auto& [size, name] :
         port.shape.value_or(std::vector<DeclaredSize>(1))) {
      const int64_t named =
          sizes.try_emplace(name, draw.Between(1, 5)).first->second;
      type.shape.push_back(is_wild && draw.OneIn(6) ? draw.Between(0, 3)
                                                    : size.value_or(named));
    }
    if (type.rank() > kMaxRank || !IsSmall(type.shape))
      return absl::ResourceExhaustedError("too large");
    Tensor tensor = is_wild ? draw.Wild(type) : draw.Tame(type);
    for (int64_t i = 0; port.is_bool && i < type.element_count(); ++i)
      tensor.Set(i, draw.Between(0, 1));
    inputs.push_back(onnx::Datum::Of(tensor, 0, port.is_bool));
  }
  return inputs;
}

absl::Status Call(const onnx::ModelDef& model, std::optional<onnx::Flow>& flow,
                  bool is_wild, Draw& draw) {
  WELDNN_ASSIGN_OR_RETURN(const onnx::Data inputs,
                          DrawInputs(model.signature, is_wild, draw));
  if (flow) return RunFlow(*flow, inputs, draw);
  Feed feed;
  for (size_t i = 0; i < inputs.size(); ++i)
    feed[model.signature.inputs[i].name] = inputs[i].tensor;
  return RunStage(model, feed, draw).status();
}

}  // namespace

absl::Status Read(std::string_view bytes) {
  const auto budget = std::make_shared<MemoryBudget>(1 << 22);
  const std::filesystem::path& path = Save(bytes);
  // Unlike a mapping, a copy has an end that ASan knows.
  const Buffer file = Buffer::CopyOf(bytes.data(), std::ssize(bytes)).value();
  WELDNN_ASSIGN_OR_RETURN(const onnx::ModelDef model, onnx::Parse(file, path));
  Draw draw(bytes);
  const MemoryBudget::Scope scope(budget.get());
  if (draw.OneIn(4))
    CheckGraph(LoadOnnx(path, {.leave_open = true}), draw).IgnoreError();
  WELDNN_ASSIGN_OR_RETURN(std::optional<onnx::Flow> flow,
                          onnx::CutIntoStages(model));
  if (flow || draw.OneIn(4))
    Call(model, flow, /*is_wild=*/true, draw).IgnoreError();
  const absl::Status status = Call(model, flow, /*is_wild=*/false, draw);
  return absl::IsResourceExhausted(status) ? absl::OkStatus() : status;
}

}  // namespace weldnn::fuzz
