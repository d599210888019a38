// The half of Indexer that does arithmetic on indices.

#include "codegen/evaluation/indexer.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/arithmetic.h"

namespace weldnn::codegen {
namespace {

// The index with only the range that its variables give it. A variable outlives
// the branch in which a narrower range held.
Index Unassuming(const Index& index) {
  return {index.terms(), index.constant(), index.offsets()};
}

// No partial sum of the index's terms is larger, at the hints.
double Magnitude(const Index& index) {
  const auto size = [](const Dim& x) {
    return std::abs(static_cast<double>(Hint(x)));
  };
  double sum = size(index.constant());
  for (const auto& [variable, factor] : index.terms())
    sum += size(factor) * std::max(size(variable.low), size(variable.high));
  return sum;
}

// Whether another reshape might take it past the limit on a formula's length.
bool HasLongFormulas(const Index& index) {
  constexpr size_t kMaxOpenTerms = 8;
  constexpr int64_t kMaxLength = 32;
  const auto is_long = [](const Dim& x) { return LengthOf(x) > kMaxLength; };
  return (index.terms().size() > kMaxOpenTerms && index.IsOpen()) ||
         is_long(index.constant()) ||
         std::ranges::any_of(index.offsets(), is_long);
}

// Applies `f` to the constant part of each lane.
template <typename F>
Index MapLanes(const Index& index, F f) {
  Dims lanes;
  for (int lane = 0; lane < std::max<int64_t>(1, std::ssize(index.offsets()));
       ++lane) {
    lanes.push_back(f(index.constant() + index.offset(lane)));
  }
  return {{}, 0, lanes};
}

// The ends of the index's quotient.
std::pair<Dim, Dim> QuotientRange(const Index& index, const Dim& divisor) {
  const Dim& high = index.high();
  const std::optional<Dim> count = DivideExactly(high + 1, divisor);
  return {FloorDiv(index.low(), divisor),
          count ? *count - 1 : FloorDiv(high, divisor)};
}

// The quotient, if the range leaves only one.
std::optional<Dim> OnlyQuotient(const Index& index, const Dim& divisor) {
  const Dim& low = index.low();
  Dim quotient = low.is_number() && divisor.is_number()
                     ? FloorDiv(low, divisor)
                     : WholeMultiples(low, divisor);
  const Dim start = quotient * divisor;
  if (IsAtMost(index.high() + 1, start + divisor) && IsAtLeast(low, start))
    return quotient;
  return std::nullopt;
}

// index = divisor·whole + rest.
struct Parts {
  Index whole;
  Index rest;
};

Parts TakeMultiples(const Index& index, const Dim& divisor) {
  std::vector<Index::Term> whole;
  std::vector<Index::Term> rest;
  for (const Index::Term& term : index.terms()) {
    if (const std::optional<Dim> factor = DivideExactly(term.factor, divisor)) {
      whole.push_back({term.variable, *factor});
    } else {
      rest.push_back(term);
    }
  }
  const Dim& constant = index.constant();
  const Dim carried = constant.is_number() && divisor.is_number()
                          ? FloorDiv(constant, divisor)
                          : WholeMultiples(constant, divisor);
  Dims offsets = index.offsets();
  Dims whole_offsets;
  if (!offsets.is_fixed()) {
    for (Dim& offset : offsets) {
      whole_offsets.push_back(DivideExactly(offset, divisor).value_or(0));
      offset -= whole_offsets.back() * divisor;
    }
  }
  return {{whole, carried, whole_offsets},
          {rest, constant - carried * divisor, offsets}};
}

// Whether a part of the index is no larger than the whole and its constant.
bool OnlyAdds(const Index& index) {
  return std::ranges::all_of(index.terms(), [](const Index::Term& term) {
    return IsAtLeast(term.factor, 0) && IsAtLeast(term.variable.low, 0);
  });
}

}  // namespace

Index Indexer::Define(Definition definition, const Dim& low, const Dim& high,
                      int lanes) {
  if ((low == high && !HasNoValue(low)) || LowerBound(low) >= UpperBound(high))
    return low;
  const Variable variable{static_cast<int>(definitions_.size()), low, high,
                          lanes, definition.formula != nullptr};
  definitions_.push_back(definition);
  return {{{variable, 1}}, 0};
}

Index Indexer::Of(Value value, const Dim& low, const Dim& high) {
  return Define({.value = value}, low, high, value.lanes());
}

Index Indexer::Unknown(const Dim& extent, int lanes) {
  return Define({}, 0, extent - 1, lanes);
}

Index Indexer::Lookup(const std::vector<int64_t>& table, const Index& index) {
  if (const auto known = index.AsConstant()) return table[*known];
  const auto [low, high] = std::ranges::minmax(table);
  if (low == high) return low;
  return Of(
      Load(Address(emitter_.Table(Scalar::kI64, table), Scalar::kI64, index),
           Scalar::kI64),
      low, high);
}

Index Indexer::Derive(const Formula& formula) {
  const auto [entry, is_new] = derived_.try_emplace(formula);
  if (!is_new) return entry->second;
  const Index& operand = formula.operand;
  // An end of a clamp's range: the operand's own, if the clamp keeps that.
  const auto end = [&](const Dim& own, const Dim& limit) {
    if (formula.low == INT64_MIN && limit == INT64_MIN)
      return weldnn::Min(own, formula.high);
    if (IsAtLeast(own, formula.high)) return formula.high;
    if (IsAtMost(own, formula.low)) return formula.low;
    return IsAtLeast(own, formula.low) && IsAtMost(own, formula.high) ? own
                                                                      : limit;
  };
  const auto [low, high] = formula.divisor == 0
                               ? std::pair(end(operand.low(), formula.low),
                                           end(operand.high(), formula.high))
                               : QuotientRange(operand, formula.divisor);
  return entry->second =
             Define({.formula = &entry->first}, low, high, operand.lanes());
}

Index Indexer::Div(const Index& index, const Dim& divisor) {
  if (divisor == 1) return index;
  if (const std::optional<Dim> only = OnlyQuotient(index, divisor))
    return *only;
  if (index.terms().empty() && index.offsets().empty())
    return FloorDiv(index.constant(), divisor);
  const auto [low, high] = QuotientRange(index, divisor);
  const auto [whole, rest] = TakeMultiples(index, divisor);
  if (!index.IsOpen() && divisor.is_number())
    return (whole + DivRest(rest, divisor)).Within(low, high);

  if (const std::optional<Dim> only = OnlyQuotient(rest, divisor))
    return (whole + *only).Within(low, high);
  if (const std::optional<Index> quotient = DivInTwoSteps(rest, divisor))
    return (whole + *quotient).Within(low, high);
  // The index fits 64 bits in every call, but parts that cancel may not.
  return (OnlyAdds(index) ? whole + DivRest(rest, divisor)
                          : DivRest(Unassuming(index), divisor))
      .Within(low, high);
}

// (n·i + j) / (n·m) is i / m if j is below n.
std::optional<Index> Indexer::DivInTwoSteps(const Index& index,
                                            const Dim& divisor) {
  for (const Index::Term& term : index.terms()) {
    const Dim& first = term.factor;
    const std::optional<Dim> second = DivideExactly(divisor, first);
    if (!second || first == 1 || !IsAtLeast(first, 1)) continue;
    const auto [whole, rest] = TakeMultiples(index, first);
    if (const std::optional<Dim> only = OnlyQuotient(rest, first);
        only && OnlyAdds(whole)) {
      return Div(whole + *only, *second);
    }
  }
  return std::nullopt;
}

// Divides out what the divisor shares with all factors. If the lanes then
// agree, no vector crosses a multiple of the divisor, and the quotient is a
// scalar.
Index Indexer::DivRest(const Index& rest, const Dim& divisor) {
  if (rest.terms().empty())
    return MapLanes(rest, [&](const Dim& x) { return FloorDiv(x, divisor); });
  int64_t common = CommonFactor(divisor);
  for (const Index::Term& term : rest.terms())
    common = std::gcd(common, CommonFactor(term.factor));
  std::vector<Index::Term> terms = rest.terms();
  for (Index::Term& term : terms) term.factor = FloorDiv(term.factor, common);
  const Index reduced = Index(terms, 0) + MapLanes(rest, [&](const Dim& x) {
                          return FloorDiv(x, common);
                        });
  return divisor == common ? reduced
                           : Derive({reduced, FloorDiv(divisor, common)});
}

// The remainder is spelled index - divisor·quotient, so that the quotient
// cancels when a position is made flat again.
std::pair<Index, Index> Indexer::DivMod(const Index& index,
                                        const Dim& divisor) {
  const Index quotient = Div(index, divisor);
  return {quotient, (index - quotient * divisor).Within(0, divisor - 1)};
}

Index Indexer::Clamp(const Index& index, const Dim& low, const Dim& high) {
  const bool keeps_low = IsAtLeast(index.low(), low);
  const bool keeps_high = IsAtMost(index.high(), high);
  if (keeps_low && keeps_high) return index;
  if (IsAtMost(index.high(), low)) return low;
  if (IsAtLeast(index.low(), high)) return high;
  if (index.terms().empty()) {
    return MapLanes(index, [&](const Dim& x) {
      return weldnn::Min(weldnn::Max(x, low), high);
    });
  }
  const Index clamped = Derive({Unassuming(index), 0, low, high});
  // Where hints tie, it is the limit that later proofs need.
  return clamped.Within(
      IsAtMost(index.low(), high) ? index.low() : clamped.low(),
      keeps_high && IsAtLeast(index.high(), low) ? index.high()
                                                 : clamped.high());
}

Index Indexer::Min(const Index& index, const Dim& limit) {
  const bool is_fixed =
      !index.IsOpen() && index.low().is_number() && limit.is_number();
  return Clamp(index, is_fixed ? weldnn::Min(index.low(), limit) : INT64_MIN,
               limit);
}

// A remainder is small, but its terms are not, and they grow with each reshape
// that does not cancel. In time they are replaced by one variable.
Index Indexer::Scale(const Index& index, const Dim& factor) {
  // Leaves room to add up all axes, and to take a remainder of that.
  constexpr double kMaxMagnitude = 0x1p57;
  if (Magnitude(index) * std::abs(Hint(factor)) <= kMaxMagnitude &&
      !HasLongFormulas(index)) {
    return index * factor;
  }
  const Dim& low = index.low();
  const Dim& high = index.high();
  const Index lanes = index.IsIrregular() || !index.offsets().is_fixed()
                          ? 0
                          : Index({}, 0, index.offsets());
  const Index whole = Derive({(index - lanes).Within(low, high), 1, low, high});
  return (whole + lanes).Within(low, high) * factor;
}

Index Indexer::Dot(const Position& position, const Dims& strides) {
  Index sum;
  for (size_t axis = 0; axis < position.size(); ++axis)
    sum = sum + Scale(position[axis], strides[axis]);
  return sum;
}

Position Indexer::Locate(Index flat, const Dims& shape) {
  if (shape.empty()) return {};
  flat = flat.Within(0, Product(shape) - 1);
  Position position(shape.size());
  const auto outermost = static_cast<size_t>(
      std::find_if(shape.begin(), shape.end() - 1,
                   [](const Dim& extent) { return extent != 1; }) -
      shape.begin());
  for (size_t axis = shape.size() - 1; axis > outermost; --axis)
    std::tie(flat, position[axis]) = DivMod(flat, shape[axis]);
  position[outermost] =
      shape[outermost] == 1 ? 0 : flat.Within(0, shape[outermost] - 1);
  return position;
}

Position Indexer::InMatrix(const Index& matrix, const Dims& shape,
                           const Position& rest) {
  return Join(Locate(matrix, Dims(shape.begin(), shape.end() - 2)), rest);
}

}  // namespace weldnn::codegen
