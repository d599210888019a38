// The half of Indexer that emits code: the values of indices, loops and
// branches.

#include <algorithm>
#include <utility>

#include "codegen/evaluation/indexer.h"

namespace weldnn::codegen {
namespace {

// The part that no size changes.
int64_t ConstantTerm(const Dim& dim) {
  if (dim.is_number()) return dim.number();
  if (HasNoValue(dim) || AsSymbol(dim)) return 0;
  const Operation sum = OperationOf(dim);
  return sum.kind == Operation::Kind::kAdd && sum.b.is_number() ? sum.b.number()
                                                                : 0;
}

}  // namespace

Value Indexer::EmitVariable(const Variable& variable, int lane) {
  const auto [value, formula] = definitions_[variable.id];
  if (formula == nullptr) return Convert(Extract(value, lane), Scalar::kI64);
  if (formula->divisor != 0) return EmitQuotient(variable, lane);
  const Index& operand = formula->operand;
  Value x = Emit(operand, lane);
  if (!IsAtLeast(operand.low(), formula->low))
    x = codegen::Max(x, sizes_.Of(formula->low));
  return IsAtMost(operand.high(), formula->high)
             ? x
             : codegen::Min(x, sizes_.Of(formula->high));
}

Value Indexer::EmitQuotient(const Variable& variable, int lane) {
  const Index& operand = definitions_[variable.id].formula->operand;
  const Dim& divisor = definitions_[variable.id].formula->divisor;
  if (divisor == 1) return Emit(operand, lane);
  if (!divisor.is_number() || !variable.low.is_number()) {
    return sizes_.Divide(Emit(operand, lane), divisor,
                         /*may_be_negative=*/!IsAtLeast(operand.low(), 0));
  }
  // Unsigned division is cheaper, and rounds down.
  const int64_t shift = std::min<int64_t>(0, variable.low.number());
  const Value x = BitCast(Emit(operand - shift * divisor, lane), Scalar::kU64);
  const Value quotient = BitCast(x / divisor.number(), Scalar::kI64);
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
                        : EmitTerms({{variable, 1}}, lane) * sizes_.Of(factor);
  }
  return value;
}

Value Indexer::Emit(const Index& index, int lane) {
  const Dim constant = index.constant() + index.offset(lane);
  if (index.terms().empty()) return sizes_.Of(constant);
  const Value sum = EmitTerms(index.terms(), lane);
  return constant == 0 ? sum : sum + sizes_.Of(constant);
}

Value Indexer::EmitLanes(const Index& index, Scalar scalar) {
  if (!index.IsIrregular() && index.offsets().is_fixed()) {
    const Value first = Convert(Emit(index), scalar);
    return index.lanes() == 1
               ? first
               : first + emitter_.Vector(scalar, index.offsets().numbers());
  }
  Values lanes;
  for (int lane = 0; lane < index.lanes(); ++lane)
    lanes.push_back(Convert(Emit(index, lane), scalar));
  return FromLanes(lanes);
}

Value Indexer::Address(Value base, Scalar element, const Index& index,
                       int lane) {
  std::vector<Index::Term> terms = index.terms();
  if (terms.size() > 1 && index.IsOpen()) {
    // Rows that lie an open distance apart each get a pointer, and share the
    // innermost counter.
    const Index::Term innermost = terms.back();
    terms.pop_back();
    base = Advance(base, element, EmitTerms(terms, lane));
    terms = {innermost};
  }
  if (!terms.empty()) base = Advance(base, element, EmitTerms(terms, lane));
  const Dim constant = index.constant() + index.offset(lane);
  const int64_t number = ConstantTerm(constant);
  // Neighbours then share the open part, and differ by an immediate.
  if (constant != number)
    base = Advance(base, element, sizes_.Of(constant - number));
  return Advance(base, element, number);
}

Values Indexer::For(
    const Index& begin, const Index& end, const Values& initial,
    absl::FunctionRef<Values(const Index&, const Values&)> body) {
  const Index turns = end - begin;
  if (IsAtMost(turns.high(), 0)) return initial;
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

Values Indexer::ForTail(
    const Dim& extent, int lanes, const Values& initial,
    absl::FunctionRef<Values(const Index&, const Values&)> body) {
  Dim done = FloorDiv(extent, lanes) * lanes;
  if (const Dim rest = extent - done; rest.is_number()) {
    return rest == 0 ? initial
                     : body(done + Index::Lanes(rest.number()), initial);
  }
  const auto cover = [&](int64_t width, const Values& values) {
    const Dim end = FloorDiv(extent, width);
    const Dim begin = FloorDiv(std::exchange(done, end * width), width);
    return For(begin, end, values, [&](const Index& i, const Values& carried) {
      return body(i * width + Index::Lanes(width), carried);
    });
  };
  // Each width costs a copy of the body, which pays only for a long tail.
  constexpr int kNarrow = 4;
  const bool takes_narrow =
      lanes > 2 * kNarrow ||
      (lanes > kNarrow && CommonFactor(extent) % kNarrow == 0);
  return cover(1, takes_narrow ? cover(kNarrow, initial) : initial);
}

void Indexer::ForTail(const Dim& extent, int lanes,
                      absl::FunctionRef<void(const Index&)> body) {
  ForTail(extent, lanes, {}, [&](const Index& tail, const Values& /*carried*/) {
    body(tail);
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
  if (IsAtMost(difference.high(), -1)) return then();
  if (IsAtLeast(difference.low(), 0)) return otherwise();
  const auto run = [](absl::FunctionRef<void()> branch) {
    return [branch] {
      branch();
      return Values();
    };
  };
  emitter_.If(Emit(difference - difference.constant()) <
                  sizes_.Of(-difference.constant()),
              run(then), run(otherwise));
}

}  // namespace weldnn::codegen
