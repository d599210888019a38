// Proves that one Dim is at least another.
//
// The difference is a polynomial. Its atoms are replaced one at a time by
// bounds that can only make it smaller, until its own bounds settle the matter.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include "base/dim.h"
#include "base/formula.h"

namespace weldnn {
namespace {

using internal::Atom;
using internal::AtomRef;
using internal::Formula;
using internal::Term;
using internal::Terms;

// A polynomial as `factor` · atom + `rest`, where `rest` lacks the atom.
struct Split {
  Dim factor;
  Dim rest;
};

Split SplitAt(const Dim& dim, const Atom& atom) {
  Terms with;
  Terms without;
  for (Term& term : Formula::TermsOf(dim)) {
    const auto found = std::ranges::find_if(
        term.atoms, [&](const AtomRef& x) { return Compare(*x, atom) == 0; });
    const bool has_it = found != term.atoms.end();
    if (has_it) term.atoms.erase(found);
    (has_it ? with : without).push_back(std::move(term));
  }
  return {Formula::Sum(std::move(with)), Formula::Sum(std::move(without))};
}

// An atom that no other holds.
AtomRef LongestAtom(const Dim& dim) {
  AtomRef longest;
  for (const Term& term : Formula::Of(dim)->terms) {
    for (const AtomRef& atom : term.atoms)
      if (!longest || atom->length > longest->length) longest = atom;
  }
  return longest;
}

class Prover {
 public:
  bool IsNotNegative(const Dim& dim) {
    if (LowerBound(dim) >= 0) return true;
    // The hints are one case, and most that are false fail there.
    if (dim.is_number() || HasNoValue(dim) || Hint(dim) < 0 || --effort_ < 0)
      return false;
    const AtomRef atom = LongestAtom(dim);
    const auto [factor, rest] = SplitAt(dim, *atom);
    const bool rises = IsNotNegative(factor);
    if (!rises && !IsNotNegative(-factor)) return false;
    const auto holds_at = [&](const Dim& value) {
      return IsNotNegative(factor * value + rest);
    };
    const int64_t bound = rises ? atom->estimate.lower : atom->estimate.upper;
    if (bound != INT64_MIN && bound != INT64_MAX && holds_at(bound))
      return true;

    const Dim& a = atom->a;
    const Dim& b = atom->b;
    switch (atom->kind) {
      case Atom::Kind::kSymbol:
        return false;
      case Atom::Kind::kFloorDiv:
        // b·(a / b) lies in [a − b + 1, a]. And an integer above −1 will do.
        return LowerBound(b) >= 1 &&
               IsNotNegative(factor * (rises ? a - b + 1 : a) + rest * b +
                             (b - 1));
      case Atom::Kind::kMin:
      case Atom::Kind::kMax:
        break;
    }
    return rises == (atom->kind == Atom::Kind::kMin)
               ? holds_at(a) && holds_at(b)
               : holds_at(a) || holds_at(b);
  }

 private:
  int effort_ = 64;  // How many more atoms it may replace.
};

}  // namespace

bool IsAtLeast(const Dim& a, const Dim& b) {
  if (a.is_number() && b.is_number()) return a.number() >= b.number();
  if (HasNoValue(a) || HasNoValue(b)) return false;
  if (LowerBound(a) >= UpperBound(b) && UpperBound(b) != INT64_MAX &&
      LowerBound(a) != INT64_MIN) {
    return true;
  }
  // A size that is used has a value, so it is within int64_t.
  if (a == INT64_MAX || b == INT64_MIN) return true;
  return Hint(a) >= Hint(b) && Prover().IsNotNegative(a - b);
}

}  // namespace weldnn
