// Arithmetic on Dim, which keeps the normal form.

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <numeric>
#include <optional>
#include <utility>

#include "base/arithmetic.h"
#include "base/dim.h"
#include "base/formula.h"

namespace weldnn {
namespace {

using internal::Atom;
using internal::AtomRef;
using internal::Formula;
using internal::Monomial;
using internal::Term;
using internal::Terms;

bool IsBefore(const AtomRef& a, const AtomRef& b) {
  return Compare(*a, *b) < 0;
}

Dim OrNoValue(std::optional<int64_t> number) {
  return number ? Dim(*number) : Formula::NoValue();
}

std::optional<Term> Divide(const Term& a, const Term& b) {
  if (a.coefficient == INT64_MIN || a.coefficient % b.coefficient != 0 ||
      !std::ranges::includes(a.atoms, b.atoms, IsBefore)) {
    return std::nullopt;
  }
  Term quotient = {a.coefficient / b.coefficient};
  std::ranges::set_difference(a.atoms, b.atoms,
                              std::back_inserter(quotient.atoms), IsBefore);
  return quotient;
}

// Multiples of `divisor` move out of the division, so that each way of writing
// a strided window's count comes to one formula.
Dim DivideByNumber(const Dim& a, int64_t divisor) {
  Terms whole;
  Terms rest;
  int64_t constant = 0;
  int64_t common = divisor;
  for (Term& term : Formula::TermsOf(a)) {
    if (term.coefficient == INT64_MIN) return Formula::NoValue();
    if (term.atoms.empty()) {
      constant = term.coefficient;
    } else if (term.coefficient % divisor == 0) {
      whole.push_back({term.coefficient / divisor, std::move(term.atoms)});
    } else {
      common = std::gcd(common, term.coefficient);
      rest.push_back(std::move(term));
    }
  }
  Dim outside = Formula::Sum(whole) + FloorDiv(constant, divisor);
  if (rest.empty()) return outside;
  constant = (constant % divisor + (constant % divisor < 0 ? divisor : 0));
  for (Term& term : rest) term.coefficient /= common;
  constant /= common;
  divisor /= common;

  // (x / m + y) / n is (x + y·m) / (m·n).
  for (size_t i = 0; i < rest.size(); ++i) {
    if (rest[i].coefficient != 1 || rest[i].atoms.size() != 1) continue;
    const AtomRef inner = rest[i].atoms[0];
    if (inner->kind != Atom::Kind::kFloorDiv || !inner->b.is_number()) continue;
    const Dim both = inner->b * divisor;
    if (HasNoValue(both)) continue;
    rest.erase(rest.begin() + static_cast<ptrdiff_t>(i));
    return outside +
           FloorDiv(inner->a + (Formula::Sum(rest) + constant) * inner->b,
                    both);
  }
  Dim dividend = Formula::Sum(rest) + constant;
  if (HasNoValue(dividend)) return dividend;
  return outside + Formula::Of(Atom::Kind::kFloorDiv, dividend, divisor);
}

Dim Extreme(Atom::Kind kind, Dim a, Dim b) {
  if (HasNoValue(a) || HasNoValue(b)) return Formula::NoValue();
  const bool is_min = kind == Atom::Kind::kMin;
  if (IsAtLeast(a, b)) return is_min ? b : a;
  if (IsAtLeast(b, a)) return is_min ? a : b;
  if ((a <=> b) < 0) std::swap(a, b);
  return Formula::Of(kind, std::move(a), std::move(b));
}

}  // namespace

Dim operator+(const Dim& a, const Dim& b) {
  if (a.is_number() && b.is_number())
    return OrNoValue((Checked(a.number_) + b.number_).value());
  if (HasNoValue(a) || b == 0) return a;
  if (HasNoValue(b) || a == 0) return b;
  Terms terms = Formula::TermsOf(a);
  std::ranges::move(Formula::TermsOf(b), std::back_inserter(terms));
  return Formula::Sum(std::move(terms));
}

Dim operator-(const Dim& a, const Dim& b) {
  if (a.is_number() && b.is_number())
    return OrNoValue((Checked(a.number_) - b.number_).value());
  return a + b * -1;
}

Dim operator*(const Dim& a, const Dim& b) {
  if (a.is_number() && b.is_number())
    return OrNoValue((Checked(a.number_) * b.number_).value());
  if (HasNoValue(a) || b == 1) return a;
  if (HasNoValue(b) || a == 1) return b;
  Terms terms;
  const Terms others = Formula::TermsOf(b);
  for (const Term& x : Formula::TermsOf(a)) {
    for (const Term& y : others) {
      Term& term = terms.emplace_back();
      if (__builtin_mul_overflow(x.coefficient, y.coefficient,
                                 &term.coefficient)) {
        return Formula::NoValue();
      }
      std::ranges::merge(x.atoms, y.atoms, std::back_inserter(term.atoms),
                         IsBefore);
    }
  }
  return Formula::Sum(std::move(terms));
}

Dim WholeMultiples(const Dim& a, const Dim& b) {
  if (HasNoValue(a) || HasNoValue(b) || b == 0) return 0;
  if (b == 1) return a;
  // Each round takes away the first term of what is left.
  constexpr int kMaxRounds = 256;
  const Term first = Formula::TermsOf(b)[0];
  Dim quotient;
  Dim rest = a;
  for (int round = 0; rest != 0 && !HasNoValue(rest) && round < kMaxRounds;
       ++round) {
    const Term next = Formula::TermsOf(rest)[0];
    if (const std::optional<Term> term = Divide(next, first)) {
      const Dim part = Formula::Sum({*term});
      quotient += part;
      rest -= part * b;
    } else {
      rest -= Formula::Sum({next});
    }
  }
  return quotient;
}

std::optional<Dim> DivideExactly(const Dim& a, const Dim& b) {
  if (HasNoValue(a) || HasNoValue(b) || b == 0) return std::nullopt;
  if (a == 0) return 0;
  if (a.is_number() && b.is_number() && b.number() > 0) {
    if (a.number() % b.number() != 0) return std::nullopt;
    return a.number() / b.number();
  }
  if (a.is_number() && !b.is_number()) return std::nullopt;
  const Dim quotient = WholeMultiples(a, b);
  return quotient * b == a ? std::optional(quotient) : std::nullopt;
}

int64_t CommonFactor(const Dim& dim) {
  if (HasNoValue(dim)) return 1;
  int64_t common = 0;
  for (const Term& term : Formula::TermsOf(dim)) {
    if (term.coefficient == INT64_MIN) return 1;
    common = std::gcd(common, term.coefficient);
  }
  return common;
}

Dim FloorDiv(const Dim& a, const Dim& b) {
  if (HasNoValue(a) || HasNoValue(b) || UpperBound(b) < 1)
    return Formula::NoValue();
  if (b.is_number()) {
    return a.is_number() ? FloorDiv(a.number(), b.number())
                         : DivideByNumber(a, b.number());
  }
  if (const std::optional<Dim> quotient = DivideExactly(a, b)) return *quotient;
  // What the two have in common cancels: (6·n·m) / (4·n) is (3·m) / 2.
  const Terms& terms = Formula::Of(b)->terms;
  if (terms.size() == 1 && terms[0].coefficient > 0) {
    for (const AtomRef& atom : terms[0].atoms) {
      const Dim factor = Formula::Of(atom);
      const std::optional<Dim> x = DivideExactly(a, factor);
      const std::optional<Dim> y = DivideExactly(b, factor);
      if (x && y && LowerBound(factor) >= 0) return FloorDiv(*x, *y);
    }
  }
  return Formula::Of(Atom::Kind::kFloorDiv, a, b);
}

Dim CeilDiv(const Dim& a, const Dim& b) {
  if (a.is_number() && b.is_number() && b.number() > 0)
    return CeilDiv(a.number(), b.number());
  if (!b.is_number() && UpperBound(b) >= 1) {
    if (const std::optional<Dim> exact = DivideExactly(a, b)) return *exact;
  }
  // With the divisor written once, so that nested quotients stay short.
  return FloorDiv(a - 1, b) + 1;
}

Dim Mod(const Dim& a, const Dim& b) { return a - FloorDiv(a, b) * b; }
Dim RoundUp(const Dim& a, const Dim& b) { return CeilDiv(a, b) * b; }
Dim Min(const Dim& a, const Dim& b) { return Extreme(Atom::Kind::kMin, a, b); }
Dim Max(const Dim& a, const Dim& b) { return Extreme(Atom::Kind::kMax, a, b); }

Dim Product(const Dims& dims) {
  Dim product = 1;
  for (const Dim& dim : dims) product *= dim;
  return product;
}

Dims StridesOf(const Dims& shape) {
  Dims strides(shape.size(), 1);
  for (size_t axis = shape.size(); axis > 1; --axis)
    strides[axis - 2] = strides[axis - 1] * shape[axis - 1];
  return strides;
}

Dim Apply(Operation::Kind kind, const Dim& a, const Dim& b) {
  switch (kind) {
    case Operation::Kind::kAdd:
      return a + b;
    case Operation::Kind::kMultiply:
      return a * b;
    case Operation::Kind::kFloorDiv:
      return FloorDiv(a, b);
    case Operation::Kind::kMin:
      return Min(a, b);
    case Operation::Kind::kMax:
      break;
  }
  return Max(a, b);
}

std::optional<int64_t> Compute(Operation::Kind kind, int64_t a, int64_t b) {
  switch (kind) {
    case Operation::Kind::kAdd:
      return (Checked(a) + b).value();
    case Operation::Kind::kMultiply:
      return (Checked(a) * b).value();
    case Operation::Kind::kFloorDiv:
      return b < 1 ? std::nullopt : std::optional(FloorDiv(a, b));
    case Operation::Kind::kMin:
      return std::min(a, b);
    case Operation::Kind::kMax:
      break;
  }
  return std::max(a, b);
}

}  // namespace weldnn
