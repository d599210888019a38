// Making, comparing, taking apart and printing a Dim.

#include "base/dim.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/formula.h"

namespace weldnn {
namespace {

using internal::AsAtom;
using internal::Atom;
using internal::AtomRef;
using internal::Formula;
using internal::Term;
using internal::Terms;

Operation::Kind KindOf(const Atom& atom) {
  return atom.kind == Atom::Kind::kFloorDiv ? Operation::Kind::kFloorDiv
         : atom.kind == Atom::Kind::kMin    ? Operation::Kind::kMin
                                            : Operation::Kind::kMax;
}

// Computes an open `dim` in any arithmetic.
template <typename T, typename OfSymbol, typename Combine>
T Fold(const Dim& dim, const OfSymbol& of_symbol, const Combine& combine) {
  if (dim.is_number()) return dim.number();
  T sum = 0;
  for (const auto& [coefficient, atoms] : Formula::Of(dim)->terms) {
    T product = coefficient;
    for (const AtomRef& atom : atoms) {
      product = combine(
          Operation::Kind::kMultiply, product,
          atom->kind == Atom::Kind::kSymbol
              ? of_symbol(atom)
              : combine(KindOf(*atom), Fold<T>(atom->a, of_symbol, combine),
                        Fold<T>(atom->b, of_symbol, combine)));
    }
    sum = combine(Operation::Kind::kAdd, sum, product);
  }
  return sum;
}

std::string Bracketed(const Dim& dim) {
  return dim.is_number() || AsSymbol(dim) ? dim.ToString()
                                          : absl::StrCat("(", dim, ")");
}

std::string Show(const Atom& atom, bool is_factor) {
  switch (atom.kind) {
    case Atom::Kind::kSymbol:
      return atom.symbol.name;
    case Atom::Kind::kFloorDiv:
      return absl::StrCat(is_factor ? "(" : "", Bracketed(atom.a), "/",
                          Bracketed(atom.b), is_factor ? ")" : "");
    case Atom::Kind::kMin:
    case Atom::Kind::kMax:
      break;
  }
  return absl::StrCat(atom.kind == Atom::Kind::kMin ? "min(" : "max(", atom.a,
                      ",", atom.b, ")");
}

}  // namespace

Dim Dim::Named(std::string name, const DimOptions& options) {
  return Formula::Of(Atom::Kind::kSymbol, 0, 0, {std::move(name), options});
}

int64_t Dim::number() const {
  // Going on would compute with a wrong size.
  if (!is_number()) std::abort();
  return number_;
}

bool operator==(const Dim& a, const Dim& b) {
  if (a.is_number() || b.is_number())
    return a.is_number() && b.is_number() && a.number_ == b.number_;
  return a.formula_->hash == b.formula_->hash && (a <=> b) == 0;
}

std::strong_ordering operator<=>(const Dim& a, const Dim& b) {
  if (a.formula_ == b.formula_) return a.number_ <=> b.number_;
  if (a.is_number() || b.is_number()) return b.is_number() <=> a.is_number();
  return std::lexicographical_compare_three_way(
      a.formula_->terms.begin(), a.formula_->terms.end(),
      b.formula_->terms.begin(), b.formula_->terms.end(),
      [](const Term& x, const Term& y) {
        const auto order = Compare(x.atoms, y.atoms);
        return order != 0 ? order : x.coefficient <=> y.coefficient;
      });
}

std::string Dim::ToString() const {
  if (is_number()) return absl::StrCat(number_);
  if (HasNoValue(*this)) return "?";
  std::string text;
  for (const auto& [coefficient, atoms] : formula_->terms) {
    if (coefficient > 0 && !text.empty()) text += "+";
    std::vector<std::string> factors;
    if (atoms.empty() || (coefficient != 1 && coefficient != -1)) {
      factors.push_back(absl::StrCat(coefficient));
    } else if (coefficient == -1) {
      text += "-";
    }
    for (const AtomRef& atom : atoms)
      factors.push_back(Show(*atom, coefficient != 1 || atoms.size() > 1));
    text += absl::StrJoin(factors, "*");
  }
  return text;
}

bool Dims::is_fixed() const {
  return std::ranges::all_of(*this, &Dim::is_number);
}

Shape Dims::numbers() const {
  Shape shape;
  for (const Dim& dim : *this) shape.push_back(dim.number());
  return shape;
}

std::string Dims::ToString() const {
  return absl::StrCat("[", absl::StrJoin(*this, ","), "]");
}

bool operator==(const Dims& a, const Dims& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end());
}

std::strong_ordering operator<=>(const Dims& a, const Dims& b) {
  return std::lexicographical_compare_three_way(
      a.begin(), a.end(), b.begin(), b.end(),
      [](const Dim& x, const Dim& y) { return x <=> y; });
}

int64_t LowerBound(const Dim& dim) { return internal::EstimateOf(dim).lower; }
int64_t UpperBound(const Dim& dim) { return internal::EstimateOf(dim).upper; }
int64_t Hint(const Dim& dim) { return internal::EstimateOf(dim).hint; }

Shape Hint(const Dims& dims) {
  Shape shape;
  for (const Dim& dim : dims) shape.push_back(Hint(dim));
  return shape;
}

bool HasNoValue(const Dim& dim) {
  return !dim.is_number() && Formula::Of(dim)->terms.empty();
}

int64_t LengthOf(const Dim& dim) {
  return dim.is_number() ? 1 : Formula::Of(dim)->length;
}

const Symbol* AsSymbol(const Dim& dim) {
  const Atom* atom = AsAtom(dim);
  return atom && atom->kind == Atom::Kind::kSymbol ? &atom->symbol : nullptr;
}

void CollectSymbols(const Dim& dim, Symbols& symbols) {
  if (dim.is_number()) return;
  for (const Term& term : Formula::Of(dim)->terms) {
    for (const AtomRef& atom : term.atoms) {
      if (atom->kind == Atom::Kind::kSymbol)
        symbols.try_emplace(atom->symbol.name, atom->symbol.options);
      CollectSymbols(atom->a, symbols);
      CollectSymbols(atom->b, symbols);
    }
  }
}

void CollectSymbols(const Dims& dims, Symbols& symbols) {
  for (const Dim& dim : dims) CollectSymbols(dim, symbols);
}

Dim Substitute(const Dim& dim, const Substitution& substitution) {
  if (HasNoValue(dim) || substitution.empty()) return dim;
  return Fold<Dim>(
      dim,
      [&](const AtomRef& atom) {
        const auto found = substitution.find(atom->symbol.name);
        return found == substitution.end() ? Formula::Of(atom) : found->second;
      },
      Apply);
}

Dims Substitute(const Dims& dims, const Substitution& substitution) {
  Dims result;
  for (const Dim& dim : dims) result.push_back(Substitute(dim, substitution));
  return result;
}

std::optional<int64_t> Evaluate(const Dim& dim, const Sizes& sizes) {
  using Number = std::optional<int64_t>;
  if (HasNoValue(dim)) return std::nullopt;
  return Fold<Number>(
      dim,
      [&](const AtomRef& atom) -> Number {
        const auto found = sizes.find(atom->symbol.name);
        return found == sizes.end() ? Number() : found->second;
      },
      [](Operation::Kind kind, Number a, Number b) {
        return a && b ? Compute(kind, *a, *b) : std::nullopt;
      });
}

Operation OperationOf(const Dim& dim) {
  if (const Atom* atom = AsAtom(dim)) return {KindOf(*atom), atom->a, atom->b};
  Terms terms = Formula::TermsOf(dim);
  if (terms.size() > 1) {
    const Dim last = Formula::Sum({terms.back()});
    terms.pop_back();
    return {Operation::Kind::kAdd, Formula::Sum(std::move(terms)), last};
  }
  // The coefficient goes last, so that multiples share their product.
  Term& term = terms[0];
  Dim factor = std::exchange(term.coefficient, 1);
  if (factor == 1) {
    factor = Formula::Of(term.atoms.back());
    term.atoms.pop_back();
  }
  return {Operation::Kind::kMultiply, Formula::Sum(std::move(terms)), factor};
}

}  // namespace weldnn
