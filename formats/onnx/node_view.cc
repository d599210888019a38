#include "formats/onnx/node_view.h"

#include <algorithm>
#include <utility>

namespace weldnn::onnx {

NodeView::NodeView(const NodeDef& node, int64_t opset,
                   std::vector<Binding*> inputs, GraphBuilder& builder,
                   Allowance& allowance, Float16 float16)
    : Emitter(builder, allowance, node.label),
      node_(node),
      opset_(opset),
      inputs_(std::move(inputs)) {
  const bool widens = float16 == Float16::kWidened ||
                      std::ranges::any_of(inputs_, [](const Binding* input) {
                        return input != nullptr &&
                               input->declared_type() != input->type.data_type;
                      });
  for (const Binding* input : inputs_) {
    TensorType& type =
        types_.emplace_back(input != nullptr ? input->type : TensorType());
    if (widens && type.data_type == DataType::kFloat16)
      type.data_type = DataType::kFloat32;
  }
}

const TensorType& NodeView::Type(int input) {
  if (Bound(input).sequence) {
    status_.Update(Invalid("input '", node_.inputs[input],
                           "' is a sequence, but must be a tensor"));
  }
  return types_[input];
}

Operand NodeView::Input(int input) {
  const absl::StatusOr<Operand> operand = inputs_[input]->ToOperand(builder());
  if (!operand.ok() && status_.ok())
    status_ = At("input '" + node_.inputs[input] + "'", operand.status());
  return operand.ok() ? Cast(*operand, Type(input).data_type) : Operand();
}

std::optional<Operand> NodeView::OptionalInput(int input) {
  return Has(input) ? std::optional(Input(input)) : std::nullopt;
}

Operand NodeView::InputAs(int input, const Shape& shape) {
  const TensorType type{Bound(input).type.data_type, shape};
  const std::optional<Buffer>& known = Bound(input).known;
  if (known && shape != Type(input).shape && CheckLimits(type).ok() &&
      type.element_count() == Type(input).element_count()) {
    return Cast(builder().Constant(type, *known), Type(input).data_type);
  }
  return Reshape(Input(input), shape);
}

absl::StatusOr<Shape> NodeView::ShapeOf(int input, int min_rank, int max_rank) {
  const TensorType& type = Type(input);
  if (Bound(input).is_empty()) {
    return Unsupported("the empty tensor ", ToString(type));
  }
  if (type.rank() < min_rank || type.rank() > max_rank) {
    return Invalid("input '", node_.inputs[input], "' is ", ToString(type),
                   ", but must have rank ", min_rank,
                   min_rank == max_rank ? "" : absl::StrCat(" to ", max_rank));
  }
  return type.shape;
}

absl::Status NodeView::ExpectShape(int input, const Shape& shape) {
  if (!Has(input) || Type(input).shape == shape) return absl::OkStatus();
  return Invalid("input '", node_.inputs[input], "' is ",
                 ToString(Type(input).shape), ", but must be ",
                 ToString(shape));
}

absl::StatusOr<Tensor> NodeView::Known(int input) {
  if (!Bound(input).known) {
    inputs_[input]->wanted = true;
    return absl::UnimplementedError(absl::StrCat(
        "input '", node_.inputs[input],
        "' is only known when the model runs, but must be a constant"));
  }
  return Tensor{Bound(input).type, *Bound(input).known};
}

absl::StatusOr<Number> NodeView::KnownScalar(int input) {
  WELDNN_ASSIGN_OR_RETURN(Tensor tensor, Known(input));
  if (tensor.type.element_count() != 1) {
    return Invalid("input '", node_.inputs[input], "' is ",
                   ToString(tensor.type), ", but must have one element");
  }
  return tensor.Get(0);
}

absl::StatusOr<Tensor> NodeView::KnownList(int input) {
  WELDNN_ASSIGN_OR_RETURN(Tensor tensor, Known(input));
  const int64_t length = tensor.type.element_count();
  if (length > kMaxListLength) {
    return Invalid("input '", node_.inputs[input], "' lists ", length,
                   " numbers, but the limit is ", kMaxListLength);
  }
  WELDNN_RETURN_IF_ERROR(Spend(8 * length));
  return tensor;
}

absl::StatusOr<Ints> NodeView::KnownInts(int input) {
  WELDNN_ASSIGN_OR_RETURN(Tensor tensor, KnownList(input));
  if (IsFloat(tensor.type.data_type)) {
    return Invalid("input '", node_.inputs[input], "' is ",
                   ToString(tensor.type), ", but must hold integers");
  }
  Ints values;
  for (int64_t i = 0; i < tensor.type.element_count(); ++i) {
    values.push_back(tensor.Get(i).As<int64_t>());
  }
  return values;
}

absl::StatusOr<Ints> NodeView::List(std::string_view name, int input,
                                    int64_t since) {
  if (opset_ >= since) return Has(input) ? KnownInts(input) : Ints();
  if (Has(input)) {
    return Invalid(name, " is an input, but must be an attribute before opset ",
                   since);
  }
  return Find<Ints>(name).value_or(Ints());
}

absl::StatusOr<int64_t> NodeView::Axis(int64_t fallback) {
  return ResolveAxis(Int("axis", fallback), Type(0).rank());
}

Operand NodeView::Scalar(Number value) {
  return builder().Constant(Type(0).data_type, value);
}

absl::Status NodeView::CheckAllAttributesRead() const {
  for (const auto& [name, attribute] : node_.attributes) {
    if (!read_.contains(name)) {
      return Unsupported("attribute ", name, " at opset ", opset_);
    }
  }
  return absl::OkStatus();
}

const AttributeDef* NodeView::Lookup(std::string_view name) {
  const auto entry = node_.attributes.find(name);
  if (entry == node_.attributes.end()) return nullptr;
  read_.emplace(name);
  if (const auto* error = std::get_if<absl::Status>(&entry->second)) {
    status_.Update(At(absl::StrCat("attribute ", name), *error));
    return nullptr;
  }
  return &entry->second;
}

absl::StatusOr<int64_t> ResolveAxis(int64_t axis, int64_t rank) {
  if (axis < -rank || axis >= rank) {
    return Invalid("axis ", axis, " is out of range for rank ", rank);
  }
  return axis < 0 ? axis + rank : axis;
}

absl::StatusOr<Ints> ResolveAxes(Ints axes, int64_t rank) {
  if (std::ssize(axes) > kMaxRank) {
    return Invalid("there are ", axes.size(), " axes, but the limit is ",
                   kMaxRank);
  }
  for (auto axis = axes.begin(); axis != axes.end(); ++axis) {
    WELDNN_ASSIGN_OR_RETURN(*axis, ResolveAxis(*axis, rank));
    if (std::find(axes.begin(), axis, *axis) != axis) {
      return Invalid("axis ", *axis, " is listed twice");
    }
  }
  return axes;
}

absl::Status CheckIndex(int64_t index, int64_t size) {
  if (index >= -size && index < size) return absl::OkStatus();
  return Invalid("index ", index, " is out of range for size ", size);
}

absl::Status CheckIndices(NodeView& node, int input, const Shape& sizes) {
  if (!node.Bound(input).known) {
    node.unchecked().push_back({.indices = node.Input(input), .sizes = sizes});
    return absl::OkStatus();
  }
  WELDNN_ASSIGN_OR_RETURN(const Tensor indices, node.Known(input));
  if (IsFloat(indices.type.data_type)) {
    return Invalid("the indices are ", ToString(indices.type),
                   ", but must be integers");
  }
  const int64_t count = indices.type.element_count();
  WELDNN_RETURN_IF_ERROR(node.Spend(8 * count));
  for (int64_t i = 0; i < count; ++i) {
    WELDNN_RETURN_IF_ERROR(
        CheckIndex(indices.Get(i).As<int64_t>(), sizes[i % std::ssize(sizes)]));
  }
  return absl::OkStatus();
}

Ints AxisRange(int64_t begin, int64_t end) {
  Ints axes;
  for (int64_t axis = begin; axis < end; ++axis) axes.push_back(axis);
  return axes;
}

}  // namespace weldnn::onnx
