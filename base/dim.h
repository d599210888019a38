// What the library may ask about a size that is open.
//
// A rewrite asks what is *certain*, and declines otherwise. A cost model asks
// for the *hint*, and its choice must be right for every size. Whatever needs
// more than that states a Constraint.

#ifndef WELDNN_BASE_DIM_H_
#define WELDNN_BASE_DIM_H_

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "weldnn/dim.h"

namespace weldnn {

// A named size. Two with one name are the same size of a call.
struct Symbol {
  std::string name;
  DimOptions options;
  friend auto operator<=>(const Symbol&, const Symbol&) = default;
};
// By name.
using Symbols = std::map<std::string, DimOptions, std::less<>>;
using Sizes = std::map<std::string, int64_t, std::less<>>;
using Substitution = std::map<std::string, Dim, std::less<>>;

// The hint of a symbol that was given none, if its bounds allow.
inline constexpr int64_t kDefaultHint = 64;

// For maps and sets.
struct DimOrder {
  bool operator()(const Dim& a, const Dim& b) const { return (a <=> b) < 0; }
};

// What is certain, within the symbols' bounds. False is "not known".
bool IsAtLeast(const Dim& a, const Dim& b);
inline bool IsAtMost(const Dim& a, const Dim& b) { return IsAtLeast(b, a); }
// `a / b`, if that is certain to leave no remainder.
std::optional<Dim> DivideExactly(const Dim& a, const Dim& b);
// The multiples of `b` that long division finds in `a`. What is left over need
// not be smaller than `b`.
Dim WholeMultiples(const Dim& a, const Dim& b);
// The largest number that is certain to divide it, or 0 for 0.
int64_t CommonFactor(const Dim& dim);
// No value is outside these, which stop at the ends of int64_t.
int64_t LowerBound(const Dim& dim);
int64_t UpperBound(const Dim& dim);

// Its value where each symbol has its hint. It too stops at the ends.
int64_t Hint(const Dim& dim);
Shape Hint(const Dims& dims);

// Arithmetic that overflows, divides by a number that is not positive or
// outgrows the limit on a formula's length gives a Dim that has no value, as
// does all arithmetic on that.
bool HasNoValue(const Dim& dim);
// How many symbols and numbers it has when it is written out.
int64_t LengthOf(const Dim& dim);

Dim Mod(const Dim& a, const Dim& b);
Dim RoundUp(const Dim& a, const Dim& b);
Dim Product(const Dims& dims);
// In elements, for the row-major order that all users' tensors have.
Dims StridesOf(const Dims& shape);

// Null unless `dim` is just a named size.
const Symbol* AsSymbol(const Dim& dim);
void CollectSymbols(const Dim& dim, Symbols& symbols);
void CollectSymbols(const Dims& dims, Symbols& symbols);

// Symbols that are not named stay as they are.
Dim Substitute(const Dim& dim, const Substitution& substitution);
Dims Substitute(const Dims& dims, const Substitution& substitution);
// Nothing if it overflows, divides by less than 1 or lacks a size.
std::optional<int64_t> Evaluate(const Dim& dim, const Sizes& sizes);

// A formula that is neither a number nor a symbol, as one operation on smaller
// ones: what those who store formulas or generate code for them need to know.
struct Operation {
  enum class Kind : uint8_t { kAdd, kMultiply, kFloorDiv, kMin, kMax };
  Kind kind;
  Dim a;
  Dim b;
};
// `dim` must have a value.
Operation OperationOf(const Dim& dim);
Dim Apply(Operation::Kind kind, const Dim& a, const Dim& b);
// Nothing if it overflows, or divides by less than 1.
std::optional<int64_t> Compute(Operation::Kind kind, int64_t a, int64_t b);

}  // namespace weldnn

#endif  // WELDNN_BASE_DIM_H_
