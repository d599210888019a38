#include "base/formula.h"

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

#include "base/arithmetic.h"

namespace weldnn::internal {
namespace {

// It bounds the time and the stack that any work on a formula takes.
constexpr int64_t kMaxLength = 2048;

// The ends of int64_t stand for the infinities.
using Wide = __int128;
int64_t Saturate(Wide value) {
  return static_cast<int64_t>(std::clamp<Wide>(value, INT64_MIN, INT64_MAX));
}

Estimate Plus(const Estimate& a, const Estimate& b) {
  const auto add = [](int64_t x, int64_t y, int64_t end) {
    return x == end || y == end ? end : Saturate(Wide{x} + y);
  };
  return {add(a.lower, b.lower, INT64_MIN), add(a.upper, b.upper, INT64_MAX),
          Saturate(Wide{a.hint} + b.hint)};
}

Estimate Times(const Estimate& a, const Estimate& b) {
  const auto widen = [](int64_t x) {
    return x == INT64_MAX ? Wide{x} + 1 : Wide{x};
  };
  const auto [lower, upper] = std::minmax(
      {widen(a.lower) * widen(b.lower), widen(a.lower) * widen(b.upper),
       widen(a.upper) * widen(b.lower), widen(a.upper) * widen(b.upper)});
  return {Saturate(lower), Saturate(upper), Saturate(Wide{a.hint} * b.hint)};
}

Estimate Quotient(const Estimate& a, const Estimate& b) {
  const int64_t least = std::max<int64_t>(b.lower, 1);
  const int64_t most = std::max(b.upper, least);
  return {a.lower == INT64_MIN ? a.lower
                               : FloorDiv(a.lower, a.lower < 0 ? least : most),
          a.upper == INT64_MAX ? a.upper
                               : FloorDiv(a.upper, a.upper < 0 ? most : least),
          FloorDiv(a.hint, std::max<int64_t>(b.hint, 1))};
}

Estimate EstimateOf(const Atom& atom) {
  const Estimate a = internal::EstimateOf(atom.a);
  const Estimate b = internal::EstimateOf(atom.b);
  switch (atom.kind) {
    case Atom::Kind::kSymbol: {
      const auto [min, max, hint] = atom.symbol.options;
      return {min, max,
              std::max(min, std::min(hint == 0 ? kDefaultHint : hint, max))};
    }
    case Atom::Kind::kFloorDiv:
      return Quotient(a, b);
    case Atom::Kind::kMin:
      return {std::min(a.lower, b.lower), std::min(a.upper, b.upper),
              std::min(a.hint, b.hint)};
    case Atom::Kind::kMax:
      break;
  }
  return {std::max(a.lower, b.lower), std::max(a.upper, b.upper),
          std::max(a.hint, b.hint)};
}

// Only equality is asked of a hash, so it need not be a good one.
uint64_t Mix(uint64_t hash, uint64_t value) {
  return (hash ^ (hash >> 29) ^ value) * 0x9E3779B97F4A7C15 + 1;
}
uint64_t HashOf(const Dim& dim) {
  return dim.is_number() ? dim.number() : Formula::Of(dim)->hash;
}

}  // namespace

Terms Formula::TermsOf(const Dim& dim) {
  if (!dim.is_number()) return dim.formula_->terms;
  return dim.number_ == 0 ? Terms() : Terms{{dim.number_, {}}};
}

Dim Formula::NoValue() {
  Dim dim;
  dim.formula_ = std::make_shared<const Formula>(
      Formula{.estimate = {INT64_MIN, INT64_MAX, 1}});
  return dim;
}

Dim Formula::Sum(Terms terms) {
  std::ranges::sort(terms, [](const Term& a, const Term& b) {
    return Compare(a.atoms, b.atoms) > 0;
  });
  Formula sum = {};
  for (Term& term : terms) {
    if (sum.terms.empty() || Compare(sum.terms.back().atoms, term.atoms) != 0) {
      sum.terms.push_back(std::move(term));
    } else if (int64_t& total = sum.terms.back().coefficient;
               __builtin_add_overflow(total, term.coefficient, &total)) {
      return NoValue();
    }
  }
  std::erase_if(sum.terms, [](const Term& x) { return x.coefficient == 0; });
  if (sum.terms.empty()) return 0;
  if (sum.terms[0].atoms.empty()) return sum.terms[0].coefficient;

  for (const auto& [coefficient, atoms] : sum.terms) {
    Estimate product = {coefficient, coefficient, coefficient};
    sum.hash = Mix(sum.hash, coefficient);
    ++sum.length;
    for (const AtomRef& atom : atoms) {
      product = Times(product, atom->estimate);
      sum.hash = Mix(sum.hash, atom->hash);
      sum.length += atom->length;
    }
    sum.estimate = Plus(sum.estimate, product);
  }
  if (sum.length > kMaxLength) return NoValue();
  Dim dim;
  dim.formula_ = std::make_shared<const Formula>(std::move(sum));
  return dim;
}

Dim Formula::Of(Atom::Kind kind, Dim a, Dim b, Symbol symbol) {
  Atom atom = {kind, std::move(symbol), std::move(a), std::move(b)};
  atom.estimate = EstimateOf(atom);
  if (atom.estimate.lower == atom.estimate.upper &&
      kind != Atom::Kind::kSymbol && atom.estimate.lower != INT64_MIN &&
      atom.estimate.lower != INT64_MAX) {
    return atom.estimate.lower;
  }
  atom.hash =
      Mix(Mix(static_cast<uint64_t>(kind), HashOf(atom.a)), HashOf(atom.b));
  for (char c : atom.symbol.name) atom.hash = Mix(atom.hash, c);
  atom.length =
      kind == Atom::Kind::kSymbol ? 1 : LengthOf(atom.a) + LengthOf(atom.b);
  return Of(std::make_shared<const Atom>(std::move(atom)));
}

std::strong_ordering Compare(const Atom& a, const Atom& b) {
  if (&a == &b) return std::strong_ordering::equal;
  if (const auto order =
          std::tie(a.kind, a.symbol) <=> std::tie(b.kind, b.symbol);
      order != 0) {
    return order;
  }
  const auto order = a.a <=> b.a;
  return order != 0 ? order : a.b <=> b.b;
}

std::strong_ordering Compare(const Monomial& a, const Monomial& b) {
  if (a.size() != b.size()) return a.size() <=> b.size();
  for (size_t i = 0; i < a.size(); ++i) {
    if (const auto order = Compare(*b[i], *a[i]); order != 0) return order;
  }
  return std::strong_ordering::equal;
}

Estimate EstimateOf(const Dim& dim) {
  if (!dim.is_number()) return Formula::Of(dim)->estimate;
  return {dim.number(), dim.number(), dim.number()};
}

const Atom* AsAtom(const Dim& dim) {
  if (dim.is_number()) return nullptr;
  const Terms& terms = Formula::Of(dim)->terms;
  return terms.size() == 1 && terms[0].coefficient == 1 &&
                 terms[0].atoms.size() == 1
             ? terms[0].atoms[0].get()
             : nullptr;
}

}  // namespace weldnn::internal
