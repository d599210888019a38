#include "formats/onnx/open_inputs.h"

#include <cstddef>
#include <optional>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace weldnn::onnx {
namespace {

Dims SymbolsIn(const Dim& dim) {
  Symbols symbols;
  CollectSymbols(dim, symbols);
  Dims list;
  for (const auto& [name, options] : symbols)
    list.push_back(Dim::Named(name, options));
  return list;
}

// Whether each is 0 just where the other is.
bool HaveSameZeros(const Dim& multiple, const Dim& factor) {
  const std::optional<Dim> other = DivideExactly(multiple, factor);
  return other && (IsAtLeast(*other, 1) || IsAtMost(*other, -1));
}

}  // namespace

Symbols OpenInputs::symbols() const {
  Symbols symbols;
  for (const auto& [name, type] : inputs_)
    CollectSymbols(Substitute(type.shape, equated_), symbols);
  return symbols;
}

bool OpenInputs::Learn(const std::vector<Constraint>& constraints) {
  for (const Constraint& constraint : constraints) {
    if (!constraint.HoldsAtHints() && MendHint(constraint)) return true;
  }
  bool changed = false;
  for (const Constraint& constraint : constraints) {
    if (constraint.kind == Constraint::Kind::kGuard &&
        constraint.relation == Constraint::Relation::kEqual &&
        constraint.HoldsAtHints()) {
      changed = Solve(Substitute(constraint, equated_)) || changed;
    }
  }
  return changed;
}

bool OpenInputs::Settle(const Symbols& symbols, const std::string& reason) {
  bool changed = false;
  for (const auto& [name, options] : symbols) {
    const Dim symbol = Substitute(Dim::Named(name, options), equated_);
    if (symbol.is_number()) continue;
    Equate(symbol, Hint(symbol), reason);
    changed = true;
  }
  return changed;
}

std::string OpenInputs::DescribeGuesses() const {
  Symbols symbols;
  for (const auto& [name, type] : inputs_) CollectSymbols(type.shape, symbols);
  std::vector<std::string> guesses;
  for (const auto& [name, options] : symbols) {
    if (options.hint == 0)
      guesses.push_back(
          absl::StrCat(name, "=", Hint(Dim::Named(name, options))));
  }
  if (guesses.empty()) return "";
  return absl::StrCat(" (with ", absl::StrJoin(guesses, ", "),
                      ", for want of a hint)");
}

bool OpenInputs::MendHint(const Constraint& broken) {
  for (const auto& [side, other] : {std::pair(broken.left, broken.right),
                                    std::pair(broken.right, broken.left)}) {
    const Symbol* symbol = AsSymbol(side);
    if (symbol == nullptr || symbol->options.hint != 0) continue;
    DimOptions options = symbol->options;
    options.hint = Hint(other);
    if (options.hint < options.min || options.hint > options.max) continue;
    const Substitution hinted = {
        {symbol->name, Dim::Named(symbol->name, options)}};
    for (auto& [name, type] : inputs_)
      type.shape = Substitute(type.shape, hinted);
    // These went by the old hint.
    equated_.clear();
    guards_.clear();
    return true;
  }
  return false;
}

bool OpenInputs::Solve(const Constraint& guard) {
  const Dim difference = guard.left - guard.right;
  const Dims symbols = SymbolsIn(difference);
  // The search takes the square of their number.
  constexpr size_t kMaxSymbols = 8;
  if (symbols.size() > kMaxSymbols) return false;
  for (size_t i = 0; i < symbols.size(); ++i) {
    for (size_t j = 0; j <= i; ++j) {
      const Dim value = j == i ? Hint(symbols[i]) : symbols[j];
      if (!HaveSameZeros(difference, symbols[i] - value)) continue;
      Equate(symbols[i], value, guard.reason);
      return true;
    }
  }
  return false;
}

void OpenInputs::Equate(const Dim& symbol, const Dim& value,
                        const std::string& reason) {
  const Substitution step = {{AsSymbol(symbol)->name, value}};
  for (auto& [name, earlier] : equated_) earlier = Substitute(earlier, step);
  equated_.insert(*step.begin());
  guards_.push_back({symbol, Constraint::Relation::kEqual, value,
                     Constraint::Kind::kGuard, reason});
}

}  // namespace weldnn::onnx
