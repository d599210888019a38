#include "formats/onnx/assumptions.h"

#include <cstddef>

#include "absl/strings/str_cat.h"

namespace weldnn::onnx {
namespace {

using Kind = Constraint::Kind;

}  // namespace

bool Assumptions::Equal(const Dim& a, const Dim& b, std::string_view reason) {
  if (Hint(a) == Hint(b)) {
    AddEqual(a, b, Kind::kGuard, reason);
    return true;
  }
  const bool above = Hint(a) > Hint(b);
  AddAtLeast(above ? a : b, (above ? b : a) + 1, Kind::kGuard, reason);
  return false;
}

bool Assumptions::AtLeast(const Dim& a, const Dim& b, std::string_view reason) {
  const bool holds = Hint(a) >= Hint(b);
  AddAtLeast(holds ? a : b, holds ? b : a + 1, Kind::kGuard, reason);
  return holds;
}

Dims Assumptions::Extents(Dims shape) {
  for (Dim& extent : shape) {
    if (extent.is_number() || HasNoValue(extent)) continue;
    if (Hint(extent) >= 1) {
      AddAtLeast(extent, 1, Kind::kGuard, "gives a tensor with elements");
    } else {
      AddEqual(extent, Hint(extent), Kind::kGuard, "gives an empty tensor");
      extent = Hint(extent);
    }
  }
  return shape;
}

bool Assumptions::DemandEqual(const Dim& a, const Dim& b,
                              std::string_view reason) {
  if (HasNoValue(a) || HasNoValue(b)) return false;
  if (!a.is_number() || !b.is_number()) AddEqual(a, b, Kind::kDemand, reason);
  return Hint(a) == Hint(b);
}

bool Assumptions::DemandAtLeast(const Dim& a, const Dim& b,
                                std::string_view reason) {
  if (HasNoValue(a) || HasNoValue(b)) return false;
  if (!a.is_number() || !b.is_number()) AddAtLeast(a, b, Kind::kDemand, reason);
  return Hint(a) >= Hint(b);
}

int64_t Assumptions::Settle(const Dim& dim, std::string_view reason) {
  Symbols symbols;
  CollectSymbols(dim, symbols);
  for (const auto& [name, options] : symbols) {
    // This is stated even if it is known, for the import to start over.
    const Dim symbol = Dim::Named(name, options);
    if (settled_.insert(name).second) {
      Add({symbol, Constraint::Relation::kEqual, Hint(symbol), Kind::kGuard},
          reason);
    }
  }
  return Hint(dim);
}

Shape Assumptions::Settle(const Dims& dims, std::string_view reason) {
  Shape shape;
  for (const Dim& dim : dims) shape.push_back(Settle(dim, reason));
  return shape;
}

Dim Assumptions::Least(const Dim& a, const Dim& b) const {
  if (Knows(a, b)) return b;
  return Knows(b, a) ? a : Min(a, b);
}

Dim Assumptions::Greatest(const Dim& a, const Dim& b) const {
  if (Knows(a, b)) return a;
  return Knows(b, a) ? b : Max(a, b);
}

void Assumptions::NoteExtents(const Dims& shape) {
  for (const Dim& extent : shape) {
    if (extent.is_number() || AsSymbol(extent) != nullptr) continue;
    Note(extent - 1);
    Note(kMaxDimension - extent);
  }
}

void Assumptions::Adopt(const Constraint& constraint) {
  const auto& [left, relation, right, kind, reason] = constraint;
  if (relation == Constraint::Relation::kEqual) {
    AddEqual(left, right, kind, reason);
  } else {
    AddAtLeast(left, right, kind, reason);
  }
}

void Assumptions::AddEqual(const Dim& a, const Dim& b, Kind kind,
                           std::string_view reason) {
  if (Knows(a, b) && Knows(b, a)) return;
  Add({a, Constraint::Relation::kEqual, b, kind}, reason);
}

void Assumptions::AddAtLeast(const Dim& a, const Dim& b, Kind kind,
                             std::string_view reason) {
  if (!Knows(a, b)) Add({a, Constraint::Relation::kAtLeast, b, kind}, reason);
}

void Assumptions::Add(Constraint constraint, std::string_view reason) {
  if (constraint.HoldsAtHints()) {
    Note(constraint.left - constraint.right);
    if (constraint.relation == Constraint::Relation::kEqual)
      Note(constraint.right - constraint.left);
  }
  constraint.reason = absl::StrCat(place_, place_.empty() ? "" : " ", reason);
  constraints_.push_back(std::move(constraint));
}

void Assumptions::Note(const Dim& not_negative) {
  if (!HasNoValue(not_negative) && Hint(not_negative) >= 0)
    not_negative_.insert(not_negative);
}

bool Assumptions::Knows(const Dim& a, const Dim& b) const {
  if (IsAtLeast(a, b)) return true;
  if (Hint(a) < Hint(b)) return false;
  const Dim difference = a - b;
  if (not_negative_.contains(difference)) return true;
  // Real models have a few dozen. Missing one costs only a needless constraint.
  constexpr size_t kMaxTried = 128;
  size_t tried = 0;
  for (const Dim& known : not_negative_) {
    if (++tried > kMaxTried) break;
    if (IsAtLeast(difference, known)) return true;
  }
  return false;
}

}  // namespace weldnn::onnx
