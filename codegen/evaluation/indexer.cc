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

// No partial sum of the index's terms is larger.
double Magnitude(const Index& index) {
  const auto size = [](int64_t x) { return std::abs(static_cast<double>(x)); };
  double sum = size(index.constant());
  for (const auto& [variable, factor] : index.terms())
    sum += size(factor) * std::max(size(variable.low), size(variable.high));
  return sum;
}

// Applies `f` to the constant part of each lane.
template <typename F>
Index MapLanes(const Index& index, F f) {
  std::vector<int64_t> lanes;
  for (int lane = 0; lane < std::max<int64_t>(1, std::ssize(index.offsets()));
       ++lane) {
    lanes.push_back(f(index.constant() + index.offset(lane)));
  }
  return {{}, 0, lanes};
}

}  // namespace

Index Indexer::Define(Definition definition, int64_t low, int64_t high,
                      int lanes) {
  if (low >= high) return low;
  const Variable variable{static_cast<int>(definitions_.size()), low, high,
                          lanes, definition.formula != nullptr};
  definitions_.push_back(definition);
  return {{{variable, 1}}, 0};
}

Index Indexer::Of(Value value, int64_t low, int64_t high) {
  return Define({.value = value}, low, high, value.lanes());
}

Index Indexer::Unknown(int64_t extent, int lanes) {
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
  if (is_new) {
    const auto apply = [&](int64_t x) {
      return formula.divisor == 0 ? std::clamp(x, formula.low, formula.high)
                                  : FloorDiv(x, formula.divisor);
    };
    const Index& operand = formula.operand;
    entry->second = Define({.formula = &entry->first}, apply(operand.low()),
                           apply(operand.high()), operand.lanes());
  }
  return entry->second;
}

Index Indexer::Div(const Index& index, int64_t divisor) {
  if (divisor == 1) return index;
  const int64_t low = FloorDiv(index.low(), divisor);
  const int64_t high = FloorDiv(index.high(), divisor);
  if (low == high) return low;

  std::vector<Index::Term> whole;
  std::vector<Index::Term> rest;
  for (const Index::Term& term : index.terms()) {
    if (term.factor % divisor == 0) {
      whole.push_back({term.variable, term.factor / divisor});
    } else {
      rest.push_back(term);
    }
  }
  const int64_t carried = FloorDiv(index.constant(), divisor);
  const Index remainder(rest, index.constant() - carried * divisor,
                        index.offsets());
  return (Index(whole, carried) + DivRest(remainder, divisor))
      .Within(low, high);
}

// Divides out what the divisor shares with all factors. If the lanes then
// agree, no vector crosses a multiple of the divisor, and the quotient is a
// scalar.
Index Indexer::DivRest(const Index& rest, int64_t divisor) {
  int64_t common = divisor;
  for (const Index::Term& term : rest.terms())
    common = std::gcd(common, term.factor);
  std::vector<Index::Term> terms = rest.terms();
  for (Index::Term& term : terms) term.factor /= common;
  const Index reduced = Index(terms, 0) + MapLanes(rest, [&](int64_t x) {
                          return FloorDiv(x, common);
                        });
  return common == divisor ? reduced : Derive({reduced, divisor / common});
}

// The remainder is spelled index - divisor·quotient, so that the quotient
// cancels when a position is made flat again.
std::pair<Index, Index> Indexer::DivMod(const Index& index, int64_t divisor) {
  const Index quotient = Div(index, divisor);
  return {quotient, (index - quotient * divisor).Within(0, divisor - 1)};
}

Index Indexer::Clamp(const Index& index, int64_t low, int64_t high) {
  if (index.low() >= low && index.high() <= high) return index;
  if (index.high() <= low) return low;
  if (index.low() >= high) return high;
  if (index.terms().empty())
    return MapLanes(index, [&](int64_t x) { return std::clamp(x, low, high); });
  return Derive({Unassuming(index), 0, low, high})
      .Within(index.low(), index.high());
}

// A remainder is small, but its terms are not, and they grow with each reshape
// that does not cancel. In time they are replaced by one variable.
Index Indexer::Scale(const Index& index, int64_t factor) {
  // Leaves room to add up all axes, and to take a remainder of that.
  constexpr double kMaxMagnitude = 0x1p57;
  if (Magnitude(index) * std::abs(factor) <= kMaxMagnitude)
    return index * factor;
  const int64_t low = index.low();
  const int64_t high = index.high();
  const Index lanes = index.IsIrregular() ? 0 : Index({}, 0, index.offsets());
  const Index whole = Derive({(index - lanes).Within(low, high), 1, low, high});
  return (whole + lanes).Within(low, high) * factor;
}

Index Indexer::Dot(const Position& position,
                   const std::vector<int64_t>& strides) {
  Index sum;
  for (size_t axis = 0; axis < position.size(); ++axis)
    sum = sum + Scale(position[axis], strides[axis]);
  return sum;
}

Position Indexer::Locate(Index flat, const Shape& shape) {
  flat = flat.Within(0, ElementCount(shape) - 1);
  Position position(shape.size());
  for (size_t axis = shape.size(); axis-- > 0;)
    std::tie(flat, position[axis]) = DivMod(flat, shape[axis]);
  return position;
}

Value Indexer::EmitVariable(const Variable& variable, int lane) {
  const auto [value, formula] = definitions_[variable.id];
  if (formula == nullptr) return Convert(Extract(value, lane), Scalar::kI64);
  const Index& operand = formula->operand;
  if (formula->divisor == 0) {
    Value x = Emit(operand, lane);
    if (operand.low() < formula->low) x = codegen::Max(x, formula->low);
    return operand.high() > formula->high ? codegen::Min(x, formula->high) : x;
  }
  // Unsigned division is cheaper, and rounds down.
  const int64_t shift = std::min<int64_t>(0, variable.low);
  const Value x =
      BitCast(Emit(operand - shift * formula->divisor, lane), Scalar::kU64);
  const Value quotient = BitCast(x / formula->divisor, Scalar::kI64);
  return shift == 0 ? quotient : quotient + shift;
}

Value Indexer::EmitTerms(std::vector<Index::Term> terms, int lane) {
  if (std::ranges::all_of(terms, [](const Index::Term& term) {
        return term.variable.lanes == 1;
      }))
    lane = 0;
  Value& value = emitted_[{terms, lane}];
  if (value.visible()) return value;
  const auto [variable, factor] = terms.back();
  terms.pop_back();
  if (!terms.empty()) {
    const Value outer = EmitTerms(terms, lane);
    value = outer + EmitTerms({{variable, factor}}, lane);
  } else {
    value = factor == 1 ? EmitVariable(variable, lane)
                        : EmitTerms({{variable, 1}}, lane) * factor;
  }
  return value;
}

Value Indexer::Emit(const Index& index, int lane) {
  const int64_t constant = index.constant() + index.offset(lane);
  if (index.terms().empty()) return emitter_.Int(constant);
  const Value sum = EmitTerms(index.terms(), lane);
  return constant == 0 ? sum : sum + constant;
}

Value Indexer::EmitLanes(const Index& index, Scalar scalar) {
  if (!index.IsIrregular()) {
    const Value first = Convert(Emit(index), scalar);
    return index.lanes() == 1
               ? first
               : first + emitter_.Vector(scalar, index.offsets());
  }
  Values lanes;
  for (int lane = 0; lane < index.lanes(); ++lane)
    lanes.push_back(Convert(Emit(index, lane), scalar));
  return FromLanes(lanes);
}

Value Indexer::Address(Value base, Scalar element, const Index& index,
                       int lane) {
  if (!index.terms().empty())
    base = Advance(base, element, EmitTerms(index.terms(), lane));
  return Advance(base, element, index.constant() + index.offset(lane));
}

Values Indexer::For(
    const Index& begin, const Index& end, const Values& initial,
    absl::FunctionRef<Values(const Index&, const Values&)> body) {
  const Index turns = end - begin;
  if (turns.high() <= 0) return initial;
  if (turns.AsConstant() == 1) return body(begin, initial);
  const Value first = Emit(begin);
  return emitter_.For(
      first, Emit(end), initial, [&](Value counter, const Values& carried) {
        return body(Of(counter, begin.low(), end.high() - 1), carried);
      });
}

void Indexer::For(const Index& begin, const Index& end,
                  absl::FunctionRef<void(const Index&)> body) {
  For(begin, end, {}, [&](const Index& counter, const Values& /*carried*/) {
    body(counter);
    return Values();
  });
}

void Indexer::IfLess(const Index& a, const Index& b,
                     absl::FunctionRef<void()> then) {
  IfLess(a, b, then, [] {});
}

void Indexer::IfLess(const Index& a, const Index& b,
                     absl::FunctionRef<void()> then,
                     absl::FunctionRef<void()> otherwise) {
  const Index difference = a - b;
  if (difference.high() < 0) return then();
  if (difference.low() >= 0) return otherwise();
  const auto run = [](absl::FunctionRef<void()> branch) {
    return [branch] {
      branch();
      return Values();
    };
  };
  emitter_.If(Emit(difference - difference.constant()) < -difference.constant(),
              run(then), run(otherwise));
}

}  // namespace weldnn::codegen
