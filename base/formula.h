// The normal form behind an open Dim: a polynomial with integer coefficients.
// Only the files that implement Dim include this.

#ifndef WELDNN_BASE_FORMULA_H_
#define WELDNN_BASE_FORMULA_H_

#include <compare>
#include <cstdint>
#include <memory>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "base/dim.h"

namespace weldnn::internal {

// What is known of a value without the sizes of a call.
struct Estimate {
  int64_t lower;
  int64_t upper;
  int64_t hint;
};

// What a polynomial multiplies: a symbol, or an operation that it cannot spell.
struct Atom {
  enum class Kind : uint8_t { kSymbol, kFloorDiv, kMin, kMax };

  Kind kind;
  Symbol symbol;
  Dim a;
  Dim b;
  // These follow from the above.
  Estimate estimate;
  uint64_t hash;
  int64_t length;
};
using AtomRef = std::shared_ptr<const Atom>;

// Sorted, with an atom repeated for each of its powers.
using Monomial = absl::InlinedVector<AtomRef, 3>;

struct Term {
  int64_t coefficient;
  Monomial atoms;
};
using Terms = std::vector<Term>;

struct Formula {
  // Null for a number.
  static const Formula* Of(const Dim& dim) { return dim.formula_.get(); }
  // Of a number too. `dim` must have a value.
  static Terms TermsOf(const Dim& dim);

  static Dim Sum(Terms terms);
  static Dim Of(Atom::Kind kind, Dim a, Dim b, Symbol symbol = {});
  static Dim Of(AtomRef atom) { return Sum({{1, {std::move(atom)}}}); }
  static Dim NoValue();

  // By falling monomials, which all differ, so a constant comes last. None if
  // it has no value.
  Terms terms;
  Estimate estimate;
  uint64_t hash;
  int64_t length;  // Of the formula written out, in atoms and numbers.
};

std::strong_ordering Compare(const Atom& a, const Atom& b);
// By degree and then by atoms, so multiplying both by a third keeps the order.
std::strong_ordering Compare(const Monomial& a, const Monomial& b);

Estimate EstimateOf(const Dim& dim);
// The atom, if `dim` is just one.
const Atom* AsAtom(const Dim& dim);

}  // namespace weldnn::internal

#endif  // WELDNN_BASE_FORMULA_H_
