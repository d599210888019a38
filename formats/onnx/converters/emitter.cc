#include "formats/onnx/converters/emitter.h"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace weldnn::onnx {
namespace {

// `list` with another entry for `axis`, which a placeholder may lack.
template <typename List>
List With(List list, int64_t axis, const typename List::value_type& value) {
  if (axis < std::ssize(list)) list[axis] = value;
  return list;
}

// How many axes at the end do not broadcast, if the others do.
std::optional<int> AxesKeptBy(Op op) {
  constexpr Op kElementwise[] = {Op::kAdd,
                                 Op::kDiv,
                                 Op::kEqual,
                                 Op::kGreater,
                                 Op::kGreaterOrEqual,
                                 Op::kLesser,
                                 Op::kLesserOrEqual,
                                 Op::kLogicalAnd,
                                 Op::kLogicalOr,
                                 Op::kLogicalXor,
                                 Op::kMax,
                                 Op::kMin,
                                 Op::kMul,
                                 Op::kNotEqual,
                                 Op::kPow,
                                 Op::kPrelu,
                                 Op::kSub,
                                 Op::kWhere};
  if (op == Op::kMatmul) return 2;
  if (std::ranges::count(kElementwise, op) > 0) return 0;
  return std::nullopt;
}

// Gives the operands the number 1 for each open extent that broadcasts.
void Align(Emitter& emitter, std::vector<std::optional<Operand>>& operands,
           int kept) {
  Dims common;
  for (const std::optional<Operand>& operand : operands) {
    if (!operand) return;
    const Dims shape = emitter.TypeOf(*operand).shape;
    if (shape.size() > common.size())
      common.insert(common.begin(), shape.size() - common.size(), 1);
    for (int back = kept + 1; back <= std::ssize(shape); ++back) {
      Dim& extent = common.end()[-back];
      extent = emitter.Broadcast(extent, shape.end()[-back]).value_or(extent);
    }
  }
  for (std::optional<Operand>& operand : operands) {
    const Dims shape = emitter.TypeOf(*operand).shape;
    if (std::ssize(shape) < kept) continue;
    std::copy(shape.end() - kept, shape.end(), common.end() - kept);
    operand = emitter.Broadcastable(*operand, common);
  }
}

}  // namespace

Operand Emitter::Apply(Op op,
                       const std::vector<std::optional<Operand>>& operands,
                       Attributes attributes) {
  std::vector<std::optional<Operand>> aligned = operands;
  if (const std::optional<int> kept = AxesKeptBy(op))
    Align(*this, aligned, *kept);
  return builder_.Apply(op, aligned, std::move(attributes), label_).front();
}

std::optional<Dim> Emitter::Broadcast(const Dim& a, const Dim& b) {
  if (a == b || b == 1) return a;
  if (a == 1) return b;
  if (Hint(a) == Hint(b)) {
    assumptions_.Equal(a, b, "pairs two axes, of which neither broadcasts");
    return b.is_number() ? b : a;
  }
  if (Hint(a) == 1 || Hint(b) == 1) {
    assumptions_.Equal(Hint(a) == 1 ? a : b, 1, "broadcasts an axis");
    return Hint(a) == 1 ? b : a;
  }
  // This fails the import, or shows it a better hint.
  std::ignore = assumptions_.DemandEqual(a, b, "needs axes that broadcast");
  return std::nullopt;
}

Operand Emitter::Broadcastable(Operand x, const Dims& shape) {
  Dims own = TypeOf(x).shape;
  for (size_t back = 1; back <= std::min(own.size(), shape.size()); ++back) {
    Dim& extent = own[own.size() - back];
    const Dim& wanted = shape[shape.size() - back];
    if (extent.is_number() || !Broadcast(extent, wanted)) continue;
    if (Hint(extent) == 1 && Hint(wanted) != 1) extent = 1;
  }
  return Conform(x, own);
}

Operand Emitter::Conform(Operand x, const Dims& shape) {
  if (TypeOf(x).shape == shape) return x;
  return builder_.Slice(x, Ints(shape.size(), 0), shape, {.label = label_});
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

Operand Emitter::Full(const ValueType& type, Number value) {
  return Expand(builder_.Constant(type.data_type, value), type.shape);
}

Operand Emitter::Iota(const Dim& size, int64_t unit_axes) {
  if (!size.is_number())
    return Reshape(Range(0, size), With(Dims(unit_axes + 1, Dim(1)), 0, size));
  const int64_t count = size.number();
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

Operand Emitter::Range(const Dim& start, const Dim& count, int64_t step) {
  return builder_.Range(start, count, step, {label_});
}

Operand Emitter::Size(const Dim& size, DataType type) {
  if (size.is_number()) return builder_.Constant(type, size.number());
  return Cast(Reshape(Range(size, 1), {}), type);
}

Operand Emitter::Reshape(Operand x, const Dims& shape) {
  return TypeOf(x).shape == shape ? x : builder_.Reshape(x, shape, {label_});
}

Operand Emitter::Expand(Operand x, const Dims& shape) {
  if (TypeOf(x).shape == shape) return x;
  return builder_.Expand(Broadcastable(x, shape), shape, {label_});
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

Operand Emitter::Slice(Operand x, int64_t axis, const Dim& first,
                       const Dim& count, int64_t step) {
  const Dims shape = TypeOf(x).shape;
  const Dims sizes = With(shape, axis, (count - 1) * step + 1);
  if (first == 0 && step == 1 && sizes == shape) return x;
  return builder_.Slice(x, With(Dims(shape.size(), Dim(0)), axis, first), sizes,
                        {With(Ints(shape.size(), 1), axis, step), label_});
}

Operand Emitter::Pad(Operand x, int64_t axis, const Dim& before,
                     const Dim& after, Number value) {
  if (before == 0 && after == 0) return x;
  const Dims none(TypeOf(x).rank(), Dim(0));
  return builder_.Pad(x, With(none, axis, before), With(none, axis, after),
                      {.value = value, .label = label_});
}

}  // namespace weldnn::onnx
