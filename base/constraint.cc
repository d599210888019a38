#include "base/constraint.h"

#include <optional>

#include "absl/strings/str_cat.h"

namespace weldnn {
namespace {

bool Holds(int64_t left, Constraint::Relation relation, int64_t right) {
  return relation == Constraint::Relation::kEqual ? left == right
                                                  : left >= right;
}

}  // namespace

bool Constraint::IsCertain() const {
  return IsAtLeast(left, right) &&
         (relation == Relation::kAtLeast || IsAtLeast(right, left));
}

bool Constraint::IsImpossible() const {
  return HasNoValue(left) || HasNoValue(right) || IsAtLeast(right, left + 1) ||
         (relation == Relation::kEqual && IsAtLeast(left, right + 1));
}

bool Constraint::HoldsAt(const Sizes& sizes) const {
  const std::optional<int64_t> a = Evaluate(left, sizes);
  const std::optional<int64_t> b = Evaluate(right, sizes);
  return a && b && Holds(*a, relation, *b);
}

bool Constraint::HoldsAtHints() const {
  return Holds(Hint(left), relation, Hint(right));
}

std::string Constraint::ToString() const {
  return absl::StrCat(left,
                      relation == Relation::kEqual ? " == " : " >= ", right);
}

Constraint Substitute(Constraint constraint, const Substitution& substitution) {
  constraint.left = Substitute(constraint.left, substitution);
  constraint.right = Substitute(constraint.right, substitution);
  return constraint;
}

}  // namespace weldnn
