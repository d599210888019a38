#include "formats/onnx/index_ranges.h"

#include "formats/onnx/node_view.h"

namespace weldnn::onnx {

Operand EmitIndexRanges(GraphBuilder& builder, Allowance& allowance,
                        const std::vector<RunTimeIndices>& uses) {
  // A concat takes only so many.
  constexpr size_t kMaxParts = 1024;
  Emitter emitter(builder, allowance, "index ranges");
  std::vector<Operand> parts;
  for (const auto& [place, indices, sizes] : uses) {
    if (parts.size() >= kMaxParts) parts = {emitter.Concat(parts, 0)};
    const int64_t width = std::ssize(sizes);
    const Operand rows = emitter.Reshape(
        indices, {builder.TypeOf(indices).element_count() / width, width});
    for (const Op op : {Op::kReduceMin, Op::kReduceMax})
      parts.push_back(emitter.Cast(
          emitter.Reduce(op, rows, {0}, /*keep=*/false), DataType::kInt64));
  }
  return emitter.Concat(parts, 0);
}

absl::Status CheckIndexRanges(const std::vector<RunTimeIndices>& uses,
                              const int64_t* ranges) {
  for (const auto& [place, indices, sizes] : uses) {
    for (size_t i = 0; i < 2 * sizes.size(); ++i)
      WELDNN_RETURN_IF_ERROR(
          At(place, CheckIndex(*ranges++, sizes[i % sizes.size()])));
  }
  return absl::OkStatus();
}

}  // namespace weldnn::onnx
