// All the formulas of a program, as one list of operations that a call works
// through once.

#ifndef WELDNN_RUNTIME_FORMULA_TABLE_H_
#define WELDNN_RUNTIME_FORMULA_TABLE_H_

#include <cstdint>
#include <map>
#include <vector>

#include "base/dim.h"

namespace weldnn {

// A place in a table, which has its symbols first and then its rows.
using Formula = int32_t;
using Formulas = std::vector<Formula>;

struct FormulaTable {
  struct Row {
    // An Operation::Kind on the earlier formulas `a` and `b`, or kNumber.
    int32_t kind;
    Formula a = 0;
    Formula b = 0;
    int64_t number = 0;
    friend auto operator<=>(const Row&, const Row&) = default;
  };
  static constexpr int32_t kNumber = -1;
  // The value of what overflows or divides by less than 1, and of all that is
  // computed from that.
  static constexpr int64_t kNoValue = INT64_MIN;

  int64_t size() const { return std::ssize(symbols) + std::ssize(rows); }
  bool IsSymbol(Formula formula) const { return formula < std::ssize(symbols); }
  // Null for a symbol.
  const Row* RowOf(Formula formula) const {
    return IsSymbol(formula) ? nullptr : &rows[formula - symbols.size()];
  }

  // Whether each row is of a known kind, and refers only to what is before it.
  // The others here need a table that is.
  bool IsSound() const;

  // From the value of each symbol, that of each formula.
  std::vector<int64_t> Evaluate(std::vector<int64_t> sizes) const;
  std::vector<int64_t> EvaluateAtHints() const;

  // For people. One that is too long to read has no value, and prints as "?".
  Dim ToDim(Formula formula) const;
  Dims ToDims(const Formulas& formulas) const;
  // The symbols that those depend on, in order.
  Formulas SymbolsIn(const Formulas& formulas) const;

  std::vector<Symbol> symbols;  // In the order in which kernels get them.
  std::vector<Row> rows;
};

// Adds to a table what it does not have yet. Symbols are told apart by name,
// and one that the table lacks has no value.
class FormulaWriter {
 public:
  explicit FormulaWriter(FormulaTable& table);

  Formula Add(const Dim& dim);
  Formulas AddAll(const Dims& dims);
  // This builds no normal form, so it takes constant time.
  Formula Apply(Operation::Kind kind, Formula a, Formula b);
  Formula Copy(const FormulaTable& other, Formula formula);

 private:
  Formula AddRow(const FormulaTable::Row& row);
  Formula AddNumber(int64_t number);
  Formula FindSymbol(const Symbol& symbol);

  FormulaTable& table_;
  std::map<FormulaTable::Row, Formula> rows_;
  std::map<Dim, Formula, DimOrder> dims_;
};

}  // namespace weldnn

#endif  // WELDNN_RUNTIME_FORMULA_TABLE_H_
