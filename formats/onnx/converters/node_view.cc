#include "formats/onnx/converters/node_view.h"

#include <algorithm>
#include <utility>

#include "base/element.h"

namespace weldnn::onnx {
namespace {

absl::Status OutOfRange(const Dim& index, const Dim& size) {
  return Invalid("index ", index, " is out of range for size ", size);
}

absl::Status DemandIndex(NodeView& node, const Dim& index, const Dim& size) {
  constexpr std::string_view kReason = "needs its indices to be in range";
  if (node.sizes().DemandAtLeast(size, index + 1, kReason) &&
      node.sizes().DemandAtLeast(size, -index, kReason)) {
    return absl::OkStatus();
  }
  return OutOfRange(index, size);
}

}  // namespace

NodeView::NodeView(const NodeDef& node, int64_t opset,
                   std::vector<Binding*> inputs, GraphBuilder& builder,
                   Allowance& allowance, Assumptions& assumptions,
                   Float16 float16)
    : Emitter(builder, allowance, assumptions, node.label),
      AttributeReader(node, opset),
      float16_(float16) {
  ExchangeInputs(std::move(inputs));
}

std::vector<Binding*> NodeView::ExchangeInputs(std::vector<Binding*> inputs) {
  inputs_.swap(inputs);
  types_.clear();
  const bool widens = float16_ == Float16::kWidened ||
                      std::ranges::any_of(inputs_, [](const Binding* input) {
                        return input != nullptr &&
                               input->declared_type() != input->type.data_type;
                      });
  for (const Binding* input : inputs_) {
    ValueType& type =
        types_.emplace_back(input != nullptr ? input->type : ValueType());
    if (widens) type.data_type = ArithmeticType(type.data_type);
  }
  return inputs;
}

const ValueType& NodeView::Type(int input) {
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

Operand NodeView::InputAs(int input, const Dims& shape) {
  const ValueType type{Bound(input).type.data_type, shape};
  const std::optional<Buffer>& known = Bound(input).known;
  if (known && shape.is_fixed() && shape != Type(input).shape &&
      type.CheckLimits().ok() &&
      type.element_count() == Type(input).element_count()) {
    return Cast(builder().Constant(type.fixed(), *known),
                Type(input).data_type);
  }
  return Reshape(Input(input), shape);
}

absl::StatusOr<Dims> NodeView::ShapeOf(int input, int min_rank, int max_rank) {
  const ValueType& type = Type(input);
  if (Bound(input).is_empty()) return Unsupported("the empty tensor ", type);
  if (type.rank() < min_rank || type.rank() > max_rank) {
    return Invalid("input '", node_.inputs[input], "' is ", type,
                   ", but must have rank ", min_rank,
                   min_rank == max_rank ? "" : absl::StrCat(" to ", max_rank));
  }
  return type.shape;
}

absl::Status NodeView::ExpectShape(int input, const Dims& shape) {
  const auto agree = [&](const Dim& a, const Dim& b) {
    return sizes().DemandEqual(
        a, b,
        absl::StrCat("needs input '", node_.inputs[input], "' to be ", shape));
  };
  if (!Has(input) || std::ranges::equal(Type(input).shape, shape, agree))
    return absl::OkStatus();
  return Invalid("input '", node_.inputs[input], "' is ", Type(input).shape,
                 ", but must be ", shape);
}

absl::StatusOr<Tensor> NodeView::Known(int input) {
  const Binding& binding = Bound(input);
  if (!binding.known && !binding.sizes) {
    inputs_[input]->wanted = true;
    return absl::UnimplementedError(absl::StrCat(
        "input '", node_.inputs[input],
        "' is only known when the model runs, but must be a constant"));
  }
  Symbols open;
  CollectSymbols(binding.type.shape, open);
  binding.CollectHeldSymbols(open);
  for (const auto& [name, options] : open) {
    sizes().Settle(
        Dim::Named(name, options),
        absl::StrCat("needs input '", node_.inputs[input], "' as a constant"));
  }
  return binding.AtHints();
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

absl::StatusOr<Dims> NodeView::KnownSizes(int input) {
  const Binding& binding = Bound(input);
  if (!binding.sizes || IsFloat(binding.type.data_type)) {
    WELDNN_ASSIGN_OR_RETURN(const Ints numbers, KnownInts(input));
    return Dims(numbers);
  }
  Dims list;
  for (const SizeElement& element : *binding.sizes)
    list.push_back(element.numerator);
  return list;
}

absl::StatusOr<Ints> NodeView::List(std::string_view name, int input,
                                    int64_t since) {
  if (opset() >= since) return Has(input) ? KnownInts(input) : Ints();
  if (Has(input)) {
    return Invalid(name, " is an input, but must be an attribute before opset ",
                   since);
  }
  return Find<Ints>(name).value_or(Ints());
}

absl::StatusOr<Dims> NodeView::SizeList(std::string_view name, int input,
                                        int64_t since) {
  if (opset() >= since && Has(input)) return KnownSizes(input);
  WELDNN_ASSIGN_OR_RETURN(const Ints numbers, List(name, input, since));
  return Dims(numbers);
}

absl::StatusOr<int64_t> NodeView::Axis(int64_t fallback) {
  return ResolveAxis(Int("axis", fallback), Type(0).rank());
}

Operand NodeView::Scalar(Number value) {
  return builder().Constant(Type(0).data_type, value);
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
  return OutOfRange(index, size);
}

absl::Status CheckIndices(NodeView& node, int input, const Dims& sizes) {
  const Binding& binding = node.Bound(input);
  if (binding.sizes) {
    WELDNN_ASSIGN_OR_RETURN(const Dims indices, node.KnownSizes(input));
    for (size_t i = 0; i < indices.size(); ++i)
      WELDNN_RETURN_IF_ERROR(
          DemandIndex(node, indices[i], sizes[i % sizes.size()]));
    return absl::OkStatus();
  }
  if (binding.bounds && sizes.size() == 1) {
    const auto& [least, greatest, are_reached] = *binding.bounds;
    if (are_reached) {
      WELDNN_RETURN_IF_ERROR(DemandIndex(node, least, sizes.front()));
      return DemandIndex(node, greatest, sizes.front());
    }
    if (IsAtLeast(least, -sizes.front()) &&
        IsAtMost(greatest, sizes.front() - 1))
      return absl::OkStatus();
  }
  if (!binding.known) {
    node.unchecked().push_back({.indices = node.Input(input), .sizes = sizes});
    return absl::OkStatus();
  }
  if (IsFloat(binding.type.data_type))
    return Invalid("the indices are ", binding.type, ", but must be integers");
  if (binding.is_empty()) return absl::OkStatus();

  WELDNN_ASSIGN_OR_RETURN(const Tensor indices, node.Known(input));
  const int64_t count = indices.type.element_count();
  WELDNN_RETURN_IF_ERROR(node.Spend(8 * count));
  const Shape hinted = Hint(sizes);
  Shape needed(sizes.size(), 0);
  for (int64_t i = 0; i < count; ++i) {
    const auto index = indices.Get(i).As<int64_t>();
    const int64_t column = i % std::ssize(sizes);
    if (!CheckIndex(index, hinted[column]).ok())
      return DemandIndex(node, index, sizes[column]);
    needed[column] = std::max(needed[column], index < 0 ? -index : index + 1);
  }
  for (size_t column = 0; column < sizes.size(); ++column)
    WELDNN_RETURN_IF_ERROR(
        DemandIndex(node, needed[column] - 1, sizes[column]));
  return absl::OkStatus();
}

Ints AxisRange(int64_t begin, int64_t end) {
  Ints axes;
  for (int64_t axis = begin; axis < end; ++axis) axes.push_back(axis);
  return axes;
}

}  // namespace weldnn::onnx
