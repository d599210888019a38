#include "formats/onnx/routines/routines.h"

#include <algorithm>

#include "formats/onnx/routines/elements.h"

namespace weldnn::onnx {

absl::StatusOr<Datum> Datum::Scalar(DataType type, Number value) {
  WELDNN_ASSIGN_OR_RETURN(Tensor tensor, NewTensor({type, {}}));
  tensor.Set(0, value);
  return Of(std::move(tensor), 0, /*is_bool=*/type == DataType::kUint8);
}

absl::StatusOr<Tensor> Call::Input(size_t input, int min_rank,
                                   int max_rank) const {
  const Datum& datum = *inputs_[input];
  const TensorType& type = datum.tensor.type;
  if (datum.kind != Datum::Kind::kTensor)
    return Invalid("input '", node_.inputs[input], "' must be a tensor");
  if (BitWidth(type.data_type) < 8)
    return Unsupported("an input of ", type.data_type);
  // Its axes cost its sender nothing, but routines keep lists along them.
  constexpr int64_t kMaxEmptyAxis = 1 << 24;
  if (type.element_count() == 0 && std::ranges::max(type.shape) > kMaxEmptyAxis)
    return Invalid("input '", node_.inputs[input], "' is ", ToString(type),
                   ", but the limit for an empty tensor's axes is ",
                   kMaxEmptyAxis);
  if (type.rank() >= min_rank && type.rank() <= max_rank) return datum.tensor;
  return Invalid("input '", node_.inputs[input], "' is ", ToString(type),
                 ", but must have rank ", min_rank,
                 min_rank == max_rank ? "" : absl::StrCat(" to ", max_rank));
}

absl::StatusOr<Tensor> Call::InputAs(size_t input, DataType type, int min_rank,
                                     int max_rank) const {
  WELDNN_ASSIGN_OR_RETURN(const Tensor x, Input(input, min_rank, max_rank));
  if (x.type.data_type == DataType::kFloat64 && type == DataType::kFloat32)
    return Unsupported("an input of float64");
  if (IsFloat(x.type.data_type) == IsFloat(type)) return Converted(x, type);
  return Invalid("input '", node_.inputs[input], "' is ", ToString(x.type),
                 ", but must hold ",
                 IsFloat(type) ? "floating-point numbers" : "integers");
}

absl::StatusOr<Number> Call::Scalar(size_t input) const {
  absl::StatusOr<Number> number = ScalarOf(*inputs_[input]);
  if (number.ok()) return number;
  return At("input '" + node_.inputs[input] + "'", number.status());
}

absl::StatusOr<Number> ScalarOf(const Datum& datum) {
  if (datum.kind != Datum::Kind::kTensor) return Invalid("must be a tensor");
  if (datum.tensor.type.element_count() == 1) return datum.tensor.Get(0);
  return Invalid("is ", ToString(datum.tensor.type),
                 ", but must have one element");
}

const Routine* FindRoutine(std::string_view op) {
  for (absl::Span<const Routine> family :
       {BoxRoutines(), NumberRoutines(), RandomRoutines(), ScatterRoutines(),
        SelectionRoutines(), SequenceRoutines()}) {
    for (const Routine& routine : family) {
      if (routine.op == op) return &routine;
    }
  }
  return nullptr;
}

Results RunRoutine(const Routine& routine, const NodeDef& node, int64_t opset,
                   absl::Span<const Datum* const> inputs, RoutineState& state) {
  Call call(node, opset, inputs, state);
  Results results = [&]() -> Results {
    WELDNN_RETURN_IF_ERROR(
        CheckInputCount(node, routine.min_inputs, routine.max_inputs,
                        [&](int input) { return call.Has(input); }));
    Results made = routine.run(call);
    WELDNN_RETURN_IF_ERROR(call.status());
    WELDNN_RETURN_IF_ERROR(made.status());
    WELDNN_RETURN_IF_ERROR(call.CheckAllAttributesRead());
    if (made->size() < node.outputs.size())
      return Unsupported("output ", made->size());
    return made;
  }();
  return results.ok() ? std::move(results) : At(Place(node), results.status());
}

}  // namespace weldnn::onnx
