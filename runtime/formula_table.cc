#include "runtime/formula_table.h"

#include <algorithm>
#include <iterator>
#include <optional>
#include <utility>

namespace weldnn {
namespace {

using Kind = Operation::Kind;
using Row = FormulaTable::Row;
constexpr int64_t kNoValue = FormulaTable::kNoValue;

// Rows share their operands, so a formula written out may be exponentially
// longer than its table. Nobody reads one with more operands than this.
constexpr int kMaxWrittenLength = 512;

int64_t ValueOf(int32_t kind, int64_t a, int64_t b) {
  if (a == kNoValue || b == kNoValue) return kNoValue;
  return Compute(static_cast<Kind>(kind), a, b).value_or(kNoValue);
}

// Of each formula, whether one of `roots` is computed from it.
std::vector<bool> FindNeeded(const FormulaTable& table, const Formulas& roots) {
  std::vector<bool> needed(table.size());
  for (const Formula root : roots) needed[root] = true;
  for (auto i = static_cast<Formula>(table.size()) - 1; i >= 0; --i) {
    const Row* row = table.RowOf(i);
    if (needed[i] && row != nullptr && row->kind != FormulaTable::kNumber)
      needed[row->a] = needed[row->b] = true;
  }
  return needed;
}

Dim NoDim() { return FloorDiv(Dim(1), Dim(0)); }

bool IsSum(const Dim& dim) {
  return !dim.is_number() && AsSymbol(dim) == nullptr &&
         OperationOf(dim).kind == Kind::kAdd;
}

Dim WriteOut(const FormulaTable& table, Formula formula, int& length) {
  if (++length > kMaxWrittenLength) return NoDim();
  const Row* row = table.RowOf(formula);
  if (row == nullptr) {
    const Symbol& symbol = table.symbols[formula];
    return Dim::Named(symbol.name, symbol.options);
  }
  if (row->kind == FormulaTable::kNumber)
    return row->number == kNoValue ? NoDim() : row->number;
  const auto kind = static_cast<Kind>(row->kind);
  const Dim a = WriteOut(table, row->a, length);
  const Dim b = WriteOut(table, row->b, length);
  // No normal form has a product of sums, which would be slow to multiply out.
  if (HasNoValue(a) || HasNoValue(b) ||
      (kind == Kind::kMultiply && IsSum(a) && IsSum(b)))
    return NoDim();
  return Apply(kind, a, b);
}

}  // namespace

bool FormulaTable::IsSound() const {
  int64_t end = std::ssize(symbols);
  for (const auto& [name, options] : symbols) {
    if (options.min < 1 || options.hint < options.min ||
        options.max < options.hint || options.max > kMaxDimension)
      return false;
  }
  for (const Row& row : rows) {
    if (row.kind != kNumber &&
        (row.kind < 0 || row.kind > static_cast<int32_t>(Kind::kMax) ||
         std::min(row.a, row.b) < 0 || std::max(row.a, row.b) >= end))
      return false;
    ++end;
  }
  return true;
}

std::vector<int64_t> FormulaTable::Evaluate(std::vector<int64_t> sizes) const {
  sizes.resize(size());
  int64_t* next = sizes.data() + symbols.size();
  for (const Row& row : rows) {
    *next++ = row.kind == kNumber
                  ? row.number
                  : ValueOf(row.kind, sizes[row.a], sizes[row.b]);
  }
  return sizes;
}

std::vector<int64_t> FormulaTable::EvaluateAtHints() const {
  std::vector<int64_t> hints;
  for (const Symbol& symbol : symbols) hints.push_back(symbol.options.hint);
  return Evaluate(std::move(hints));
}

Dim FormulaTable::ToDim(Formula formula) const {
  int length = 0;
  return WriteOut(*this, formula, length);
}

Dims FormulaTable::ToDims(const Formulas& formulas) const {
  Dims dims;
  for (const Formula formula : formulas) dims.push_back(ToDim(formula));
  return dims;
}

Formulas FormulaTable::SymbolsIn(const Formulas& formulas) const {
  const std::vector<bool> needed = FindNeeded(*this, formulas);
  Formulas found;
  for (Formula i = 0; IsSymbol(i); ++i) {
    if (needed[i]) found.push_back(i);
  }
  return found;
}

FormulaWriter::FormulaWriter(FormulaTable& table) : table_(table) {
  for (auto i = static_cast<Formula>(table.symbols.size()); i < table.size();
       ++i)
    rows_.try_emplace(*table.RowOf(i), i);
}

Formula FormulaWriter::Add(const Dim& dim) {
  if (dim.is_number()) return AddNumber(dim.number());
  if (HasNoValue(dim)) return AddNumber(kNoValue);
  if (const Symbol* symbol = AsSymbol(dim)) return FindSymbol(*symbol);
  if (const auto known = dims_.find(dim); known != dims_.end())
    return known->second;
  const Operation operation = OperationOf(dim);
  // Apart, as the order of the rows must not depend on the C++ compiler.
  const Formula a = Add(operation.a);
  const Formula b = Add(operation.b);
  return dims_[dim] = Apply(operation.kind, a, b);
}

Formulas FormulaWriter::AddAll(const Dims& dims) {
  Formulas formulas;
  for (const Dim& dim : dims) formulas.push_back(Add(dim));
  return formulas;
}

Formula FormulaWriter::Apply(Kind kind, Formula a, Formula b) {
  const auto number = [&](Formula formula) -> std::optional<int64_t> {
    const Row* row = table_.RowOf(formula);
    if (row == nullptr || row->kind != FormulaTable::kNumber)
      return std::nullopt;
    return row->number;
  };
  if (kind != Kind::kFloorDiv && a > b) std::swap(a, b);
  const std::optional<int64_t> x = number(a);
  const std::optional<int64_t> y = number(b);
  if (x && y) return AddNumber(ValueOf(static_cast<int32_t>(kind), *x, *y));
  if (kind == Kind::kAdd && (x == 0 || y == 0)) return x == 0 ? b : a;
  if ((kind == Kind::kMin || kind == Kind::kMax) && a == b) return a;
  return AddRow({static_cast<int32_t>(kind), a, b});
}

Formula FormulaWriter::Copy(const FormulaTable& other, Formula formula) {
  const std::vector<bool> needed = FindNeeded(other, {formula});
  Formulas copies(formula + 1);
  for (Formula i = 0; i <= formula; ++i) {
    if (!needed[i]) continue;
    const Row* row = other.RowOf(i);
    if (row == nullptr) {
      copies[i] = FindSymbol(other.symbols[i]);
    } else if (row->kind == FormulaTable::kNumber) {
      copies[i] = AddNumber(row->number);
    } else {
      copies[i] =
          Apply(static_cast<Kind>(row->kind), copies[row->a], copies[row->b]);
    }
  }
  return copies.back();
}

Formula FormulaWriter::AddRow(const Row& row) {
  const auto [entry, is_new] =
      rows_.try_emplace(row, static_cast<Formula>(table_.size()));
  if (is_new) table_.rows.push_back(row);
  return entry->second;
}

Formula FormulaWriter::AddNumber(int64_t number) {
  return AddRow({.kind = FormulaTable::kNumber, .number = number});
}

Formula FormulaWriter::FindSymbol(const Symbol& symbol) {
  const auto found =
      std::ranges::find(table_.symbols, symbol.name, &Symbol::name);
  return found == table_.symbols.end()
             ? AddNumber(kNoValue)
             : static_cast<Formula>(found - table_.symbols.begin());
}

}  // namespace weldnn
