#include "formats/onnx/binding.h"

#include <algorithm>
#include <utility>

namespace weldnn::onnx {

namespace {

absl::StatusOr<Tensor> ToTensor(const TensorType& type,
                                const std::vector<SizeElement>& elements) {
  if (elements.empty()) return Tensor{type, Buffer()};
  WELDNN_ASSIGN_OR_RETURN(Tensor tensor, Tensor::Zeros(type));
  for (int64_t i = 0; i < std::ssize(elements); ++i) {
    const int64_t numerator = Hint(elements[i].numerator);
    const int64_t denominator = Hint(elements[i].denominator);
    tensor.Set(i, denominator == 1 ? Number(numerator)
                                   : Number(static_cast<double>(numerator) /
                                            static_cast<double>(denominator)));
  }
  return tensor;
}

Operand Compute(GraphBuilder& builder, const TensorType& type,
                const std::vector<SizeElement>& elements) {
  const auto value = [&](const Dim& size) {
    const Operand x = builder.Range(size, 1);
    return type.data_type == DataType::kInt64 ? x
                                              : builder.Cast(x, type.data_type);
  };
  std::vector<Operand> parts;
  parts.reserve(elements.size());
  for (const auto& [numerator, denominator] : elements) {
    parts.push_back(denominator == 1
                        ? value(numerator)
                        : builder.Div(value(numerator), value(denominator)));
  }
  const Operand list =
      parts.size() == 1 ? parts.front() : builder.Concat(parts, 0);
  return type.rank() == 1 ? list : builder.Reshape(list, type.shape);
}

}  // namespace

absl::StatusOr<Binding> Binding::Empty(const ValueType& type) {
  WELDNN_RETURN_IF_ERROR(CheckLimitsAllowingEmpty(type));
  Binding empty{.type = type, .known = Buffer()};
  if (!empty.is_empty()) return Invalid("an empty tensor cannot become ", type);
  return empty;
}

absl::StatusOr<Binding> Binding::OfSizes(const TensorType& type,
                                         std::vector<SizeElement> elements) {
  const bool is_fixed = std::ranges::all_of(elements, [](const SizeElement& x) {
    return x.numerator.is_number() && x.denominator.is_number();
  });
  if (!is_fixed) {
    return Binding{.type = type,
                   .sizes = std::make_shared<std::vector<SizeElement>>(
                       std::move(elements))};
  }
  WELDNN_ASSIGN_OR_RETURN(const Tensor tensor, ToTensor(type, elements));
  return Of(tensor);
}

void Binding::CollectHeldSymbols(Symbols& symbols) const {
  if (!sizes) return;
  for (const auto& [numerator, denominator] : *sizes) {
    CollectSymbols(numerator, symbols);
    CollectSymbols(denominator, symbols);
  }
}

absl::StatusOr<Tensor> Binding::AtHints() const {
  if (known) return Tensor{type.hinted(), *known};
  return ToTensor(type.fixed(), *sizes);
}

absl::StatusOr<Operand> Binding::ToOperand(GraphBuilder& builder) {
  if (sequence) return Unsupported("a sequence");
  if (is_empty()) return Unsupported("the empty tensor ", type);
  if (!operand) {
    operand = sizes ? Compute(builder, type.fixed(), *sizes)
                    : builder.Constant(type.fixed(), *known);
  }
  return *operand;
}

absl::Status CheckLimitsAllowingEmpty(const ValueType& type) {
  ValueType filled = type;
  std::ranges::replace(filled.shape, Dim(0), Dim(1));
  return filled.CheckLimits();
}

}  // namespace weldnn::onnx
