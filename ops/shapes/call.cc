#include "ops/shapes/call.h"

#include <algorithm>
#include <bitset>
#include <utility>

namespace weldnn {

bool Call::Has(std::string_view operand) const {
  const std::optional<size_t> index = info_.FindOperand(operand);
  return index && *index < operands_.size() && operands_[*index] != nullptr;
}

const Shape& Call::ShapeOf(std::string_view operand) const {
  return operands_[IndexOf(operand)]->shape;
}

std::string Call::Show(size_t index) const {
  return absl::StrCat(info_.OperandName(index), " ",
                      ToString(operands_[index]->shape));
}

absl::Status Call::ExpectShape(std::string_view operand, const Shape& shape,
                               std::string_view reason) const {
  if (!Has(operand) || ShapeOf(operand) == shape) return absl::OkStatus();
  return Invalid(operand, " has shape ", ToString(ShapeOf(operand)), ", but ",
                 reason, " needs ", ToString(shape));
}

absl::Status Call::ExpectInputShapeBesides(int axis) const {
  for (size_t i = 1; i < operands_.size(); ++i) {
    Shape shape = operands_[i]->shape;
    if (shape.size() == input().size()) shape[axis] = input()[axis];
    if (shape != input()) {
      return Invalid(Show(i), " must match ", Show(), " on every axis but ",
                     axis);
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<int> Call::Axis() const {
  const int64_t axis = attributes_.Int("axis");
  if (axis >= std::ssize(input())) {
    return Invalid("axis is ", axis, ", but must be below the rank of ",
                   Show());
  }
  return static_cast<int>(axis);
}

absl::StatusOr<Ints> Call::Axes(std::string_view name) const {
  const Ints& axes = attributes_.Ints(name);
  std::bitset<kMaxRank> seen;
  for (int64_t axis : axes) {
    if (axis >= std::ssize(input())) {
      return Invalid(name, " is ", ToString(axes),
                     ", but each item must be below the rank of ", Show());
    }
    if (seen[axis]) {
      return Invalid(name, " is ", ToString(axes), ", but must not name axis ",
                     axis, " twice");
    }
    seen[axis] = true;
  }
  return axes;
}

absl::StatusOr<Ints> Call::List(std::string_view name, size_t length,
                                int64_t least) const {
  const Ints& list = attributes_.Ints(name);
  if (list.size() != length) return WrongLength(name, list, length);
  if (std::ranges::any_of(list, [&](int64_t item) { return item < least; })) {
    return Invalid(name, " is ", ToString(list),
                   ", but each item must be at least ", least);
  }
  return list;
}

void Call::Default(std::string_view name, Ints value) {
  if (!attributes_.Has(name)) attributes_.Set(name, std::move(value));
}

size_t Call::IndexOf(std::string_view operand) const {
  return std::ranges::find(info_.operands, operand, &TensorInfo::name) -
         info_.operands.begin();
}

Ints AxesFrom(int64_t first, const Shape& shape) {
  Ints axes;
  for (int64_t axis = first; axis < std::ssize(shape); ++axis)
    axes.push_back(axis);
  return axes;
}

Shape Select(const Shape& shape, const Ints& axes) {
  Shape extents;
  for (int64_t axis : axes) extents.push_back(shape[axis]);
  return extents;
}

std::optional<Shape> Broadcast(const Shape& a, const Shape& b) {
  if (a.size() < b.size()) return Broadcast(b, a);
  Shape result = a;
  for (size_t i = 0; i < b.size(); ++i) {
    int64_t& extent = result[a.size() - b.size() + i];
    if (extent == 1) extent = b[i];
    if (b[i] != 1 && b[i] != extent) return std::nullopt;
  }
  return result;
}

absl::Status CheckTensorCount(std::string_view name, int64_t count) {
  if (count >= 1 && count <= kMaxTensorCount) return absl::OkStatus();
  return Invalid(name, " counts ", count, " tensors, but must count from 1 to ",
                 kMaxTensorCount);
}

absl::Status WrongLength(std::string_view name, const Attribute& list,
                         size_t length) {
  return Invalid(name, " is ", ToString(list), ", but its length must be ",
                 length);
}

}  // namespace weldnn
