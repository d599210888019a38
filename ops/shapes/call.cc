#include "ops/shapes/call.h"

#include <algorithm>
#include <bitset>
#include <utility>

namespace weldnn {
namespace {

// A number if either is one. Which comes first does not matter.
Dim Simpler(const Dim& a, const Dim& b) {
  if (a == b || a.is_number()) return a;
  if (b.is_number()) return b;
  const auto length = [](const Dim& dim) {
    return AsSymbol(dim) != nullptr ? 0 : dim.ToString().size();
  };
  if (length(a) != length(b)) return length(a) < length(b) ? a : b;
  return a.ToString() <= b.ToString() ? a : b;
}

}  // namespace

bool Call::Has(std::string_view operand) const {
  const std::optional<size_t> index = info_.FindOperand(operand);
  return index && *index < operands_.size() && operands_[*index] != nullptr;
}

const Dims& Call::ShapeOf(std::string_view operand) const {
  return operands_[IndexOf(operand)]->shape;
}

std::string Call::Show(size_t index) const {
  return absl::StrCat(info_.OperandName(index), " ", operands_[index]->shape);
}

bool Call::Demand(const Dim& a, Constraint::Relation relation, const Dim& b,
                  std::string_view need) {
  if (a == b) return !HasNoValue(a);
  Constraint demand = {a, relation, b, Constraint::Kind::kDemand};
  if (demand.IsCertain()) return true;
  if ((a.is_number() && b.is_number()) || demand.IsImpossible()) return false;
  demand.reason = absl::StrCat("needs ", need);
  demands_.push_back(std::move(demand));
  return true;
}

bool Call::AtLeast(const Dim& a, const Dim& b, std::string_view need) {
  return Demand(a, Constraint::Relation::kAtLeast, b, need);
}

bool Call::Divides(const Dim& divisor, const Dim& a, std::string_view need) {
  return Demand(a, Constraint::Relation::kEqual, FloorDiv(a, divisor) * divisor,
                need);
}

std::optional<Dim> Call::Agree(const Dim& a, const Dim& b,
                               std::string_view need) {
  if (!Demand(a, Constraint::Relation::kEqual, b, need)) return std::nullopt;
  return Simpler(a, b);
}

std::optional<Dims> Call::Agree(Dims a, const Dims& b, std::string_view need) {
  if (a.size() != b.size()) return std::nullopt;
  for (size_t i = 0; i < a.size(); ++i) {
    std::optional<Dim> extent = Agree(a[i], b[i], need);
    if (!extent) return std::nullopt;
    a[i] = *std::move(extent);
  }
  return a;
}

std::optional<Dims> Call::Broadcast(const Dims& a, const Dims& b) {
  if (a.size() < b.size()) return Broadcast(b, a);
  Dims target = a;
  for (size_t i = 0; i < b.size(); ++i) {
    Dim& extent = target[a.size() - b.size() + i];
    if (extent == 1) extent = b[i];
  }
  return BroadcastTo(b, std::move(target));
}

std::optional<Dims> Call::BroadcastTo(const Dims& shape, Dims target) {
  if (shape.size() > target.size()) return std::nullopt;
  Dims grown = target;
  for (size_t i = 0; i < shape.size(); ++i) {
    if (shape[i] != 1) grown[target.size() - shape.size() + i] = shape[i];
  }
  return Agree(std::move(target), grown,
               "equal dimensions, as an open one does not broadcast");
}

absl::Status Call::ExpectShape(std::string_view operand, const Dims& shape,
                               std::string_view reason) {
  if (!Has(operand) || ShapeOf(operand) == shape ||
      Agree(ShapeOf(operand), shape,
            absl::StrCat(operand, " to have shape ", shape))) {
    return absl::OkStatus();
  }
  return Invalid(operand, " has shape ", ShapeOf(operand), ", but ", reason,
                 " needs ", shape);
}

absl::StatusOr<Dims> Call::ExpectInputShapeBesides(int axis) {
  const std::string need =
      absl::StrCat("operands that match on every axis but ", axis);
  std::optional<Dims> common = input();
  for (size_t i = 1; i < operands_.size(); ++i) {
    Dims shape = operands_[i]->shape;
    if (shape.size() == input().size()) shape[axis] = input()[axis];
    common = Agree(*std::move(common), shape, need);
    if (!common) {
      return Invalid(Show(i), " must match ", Show(), " on every axis but ",
                     axis);
    }
  }
  return *std::move(common);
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

absl::StatusOr<Dims> Call::Sizes(std::string_view name, size_t length,
                                 int64_t least) {
  Dims list = attributes_.Sizes(name);
  if (list.size() != length) return WrongLength(name, list.ToString(), length);
  const std::string need = absl::StrCat(name, " of at least ", least);
  for (const Dim& item : list) {
    if (AtLeast(item, least, need)) continue;
    return Invalid(name, " is ", list, ", but each item must be at least ",
                   least);
  }
  return list;
}

absl::StatusOr<Ints> Call::List(std::string_view name, size_t length,
                                int64_t least) {
  WELDNN_ASSIGN_OR_RETURN(const Dims list, Sizes(name, length, least));
  return list.numbers();
}

void Call::Default(std::string_view name, Dims value) {
  if (!attributes_.Has(name)) attributes_.SetSizes(name, std::move(value));
}

size_t Call::IndexOf(std::string_view operand) const {
  return std::ranges::find(info_.operands, operand, &TensorInfo::name) -
         info_.operands.begin();
}

Ints AxesFrom(int64_t first, const Dims& shape) {
  Ints axes;
  for (int64_t axis = first; axis < std::ssize(shape); ++axis)
    axes.push_back(axis);
  return axes;
}

Dims Select(const Dims& shape, const Ints& axes) {
  Dims extents;
  for (int64_t axis : axes) extents.push_back(shape[axis]);
  return extents;
}

bool Exceeds(const Dim& dim, int64_t limit) {
  return HasNoValue(dim) || LowerBound(dim) > limit;
}

absl::Status CheckTensorCount(std::string_view name, int64_t count) {
  if (count >= 1 && count <= kMaxTensorCount) return absl::OkStatus();
  return Invalid(name, " counts ", count, " tensors, but must count from 1 to ",
                 kMaxTensorCount);
}

absl::Status WrongLength(std::string_view name, std::string_view list,
                         size_t length) {
  return Invalid(name, " is ", list, ", but its length must be ", length);
}

}  // namespace weldnn
