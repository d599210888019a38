#include "formats/onnx/index_ranges.h"

#include "formats/onnx/converters/node_view.h"

namespace weldnn::onnx {
namespace {

absl::Status Check(const RunTimeIndices& use, int64_t number, int64_t size) {
  if (use.input.empty()) return CheckIndex(number, size);
  if (number >= 0 && number < size) return absl::OkStatus();
  return Invalid(use.input, " is out of range: it holds ", number,
                 ", but must be from 0 to ", size - 1);
}

}  // namespace

Operand EmitIndexRanges(Emitter& emitter,
                        const std::vector<RunTimeIndices>& uses) {
  // A concat takes only so many.
  constexpr size_t kMaxParts = 1024;
  std::vector<Operand> parts;
  for (const RunTimeIndices& use : uses) {
    if (parts.size() >= kMaxParts) parts = {emitter.Concat(parts, 0)};
    const int64_t width = std::ssize(use.sizes);
    const Operand rows = emitter.Reshape(
        use.indices,
        {FloorDiv(emitter.TypeOf(use.indices).element_count(), width), width});
    for (const Op op : {Op::kReduceMin, Op::kReduceMax})
      parts.push_back(emitter.Cast(
          emitter.Reduce(op, rows, {0}, /*keep=*/false), DataType::kInt64));
  }
  return emitter.Concat(parts, 0);
}

absl::Status CheckIndexRanges(const std::vector<RunTimeIndices>& uses,
                              const int64_t* ranges, const Sizes& sizes) {
  for (const RunTimeIndices& use : uses) {
    const Dims& extents = use.sizes;
    if (use.is_guess && (ranges[0] != 0 || ranges[1] != 0))
      return absl::FailedPreconditionError(use.place + " has guessed wrong");
    for (size_t i = 0; i < 2 * extents.size(); ++i) {
      const int64_t extent =
          Evaluate(extents[i % extents.size()], sizes).value_or(0);
      WELDNN_RETURN_IF_ERROR(At(use.place, Check(use, *ranges++, extent)));
    }
  }
  return absl::OkStatus();
}

}  // namespace weldnn::onnx
