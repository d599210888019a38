#include "formats/onnx/emitter.h"

#include <algorithm>
#include <numeric>

namespace weldnn::onnx {
namespace {

// `list` with another entry for `axis`, which a placeholder may lack.
Ints With(Ints list, int64_t axis, int64_t value) {
  if (axis < std::ssize(list)) list[axis] = value;
  return list;
}

}  // namespace

Operand Emitter::Apply(Op op,
                       const std::vector<std::optional<Operand>>& operands,
                       Attributes attributes) {
  return builder_.Apply(op, operands, std::move(attributes), label_).front();
}

Operand Emitter::Resolve(Term term, Term beside) {
  if (const auto* operand = std::get_if<Operand>(&term)) return *operand;
  return builder_.Constant(TypeOf(std::get<Operand>(beside)).data_type,
                           std::get<Number>(term));
}

Operand Emitter::Binary(Op op, Term a, Term b) {
  return Apply(op, {Resolve(a, b), Resolve(b, a)});
}

Operand Emitter::Where(Operand condition, Term a, Term b) {
  return Apply(Op::kWhere, {condition, Resolve(a, b), Resolve(b, a)});
}

Operand Emitter::Reduce(Op op, Operand x, const Ints& axes, bool keep) {
  return Apply(op, {x}, {{"axes", axes}, {"keepDimensions", keep}});
}

Operand Emitter::Cast(Operand x, DataType type) {
  return TypeOf(x).data_type == type ? x : builder_.Cast(x, type, {label_});
}

Operand Emitter::Full(const TensorType& type, Number value) {
  return Expand(builder_.Constant(type.data_type, value), type.shape);
}

Operand Emitter::Iota(int64_t count, int64_t unit_axes) {
  const TensorType type{DataType::kInt64,
                        With(Shape(unit_axes + 1, 1), 0, count)};
  // A few bytes of a model could otherwise ask for a table of gigabytes.
  if (count < 1 || count > kMaxTableSize || !Spend(16 * count).ok()) {
    return builder_.CumulativeSum(Full(type, 1), 0,
                                  {.exclusive = true, .label = label_});
  }
  Ints values(count);
  std::iota(values.begin(), values.end(), 0);
  return builder_.Constant(type, values);
}

Operand Emitter::Reshape(Operand x, const Shape& shape) {
  return TypeOf(x).shape == shape ? x : builder_.Reshape(x, shape, {label_});
}

Operand Emitter::Expand(Operand x, const Shape& shape) {
  return TypeOf(x).shape == shape ? x : builder_.Expand(x, shape, {label_});
}

Operand Emitter::Transpose(Operand x, const Ints& permutation) {
  if (std::ranges::is_sorted(permutation)) return x;
  return builder_.Transpose(x, {permutation, label_});
}

Operand Emitter::Concat(const std::vector<Operand>& parts, int64_t axis) {
  if (parts.size() == 1) return parts.front();
  return builder_.Concat(parts, axis, {label_});
}

Operand Emitter::Gather(Operand x, Operand indices, int64_t axis) {
  return builder_.Gather(x, indices, {axis, label_});
}

Operand Emitter::Slice(Operand x, int64_t axis, int64_t first, int64_t count,
                       int64_t step) {
  const Shape& shape = TypeOf(x).shape;
  const Shape sizes = With(shape, axis, (count - 1) * step + 1);
  if (first == 0 && step == 1 && sizes == shape) return x;
  return builder_.Slice(x, With(Ints(shape.size(), 0), axis, first), sizes,
                        {With(Ints(shape.size(), 1), axis, step), label_});
}

Operand Emitter::Pad(Operand x, int64_t axis, int64_t before, int64_t after,
                     Number value) {
  if (before == 0 && after == 0) return x;
  const Ints none(TypeOf(x).rank(), 0);
  return builder_.Pad(x, With(none, axis, before), With(none, axis, after),
                      {.value = value, .label = label_});
}

}  // namespace weldnn::onnx
