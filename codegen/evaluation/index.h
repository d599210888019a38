// Symbolic indices. Views and reshapes become arithmetic on these, and since
// most of it cancels, a chain of them usually costs nothing in the code.

#ifndef WELDNN_CODEGEN_EVALUATION_INDEX_H_
#define WELDNN_CODEGEN_EVALUATION_INDEX_H_

#include <compare>
#include <cstdint>
#include <optional>
#include <vector>

#include "base/dim.h"

namespace weldnn::codegen {

// An integer that is known only at run time. An Indexer makes them.
struct Variable {
  int id;
  Dim low;
  Dim high;
  int lanes = 1;
  // Whether it is a quotient or a clamp of another index.
  bool derived = false;

  friend auto operator<=>(const Variable& a, const Variable& b) {
    return a.id <=> b.id;
  }
  friend bool operator==(const Variable& a, const Variable& b) {
    return a.id == b.id;
  }
};

// constant + Σ factor·variable + an offset for each lane, with a range that it
// is known to stay in. All but the variables are constant during a call, and
// may be open sizes.
class Index {
 public:
  struct Term {
    Variable variable;
    Dim factor;
    friend auto operator<=>(const Term&, const Term&) = default;
  };

  // NOLINTBEGIN(google-explicit-constructor)
  Index(int64_t constant = 0) : Index(Dim(constant)) {}
  Index(const Dim& constant)
      : constant_(constant), low_(constant), high_(constant) {}
  // NOLINTEND(google-explicit-constructor)
  Index(std::vector<Term> terms, Dim constant, Dims offsets = {});
  // 0, 1, … count - 1 across the lanes.
  static Index Lanes(int64_t count);
  // 0, 1, … count - 1 in vectors of `lanes`, of which the last may be narrower.
  static std::vector<Index> Vectors(int64_t count, int lanes);

  // Ordered by variable, so those of outer loops come first.
  const std::vector<Term>& terms() const { return terms_; }
  const Dim& constant() const { return constant_; }
  // Empty if they are all 0. The first one always is.
  const Dims& offsets() const { return offsets_; }
  Dim offset(int lane) const { return offsets_.empty() ? 0 : offsets_[lane]; }
  const Dim& low() const { return low_; }
  const Dim& high() const { return high_; }

  // 1 if every lane has the same value.
  int lanes() const;
  // Whether the lanes differ by more than their offsets.
  bool IsIrregular() const;
  // The difference from each lane to the next, if it is one number.
  std::optional<int64_t> LaneStep() const;
  std::optional<int64_t> AsConstant() const;
  // Whether that is certain.
  bool IsInside(const Dim& extent) const {
    return IsAtLeast(low_, 0) && IsAtLeast(extent, high_ + 1);
  }
  // Whether an open size is a part of it or of its variables' ranges.
  bool IsOpen() const;

  // The same index, where the caller knows a narrower range.
  Index Within(const Dim& low, const Dim& high) const;

  friend Index operator+(const Index& a, const Index& b);
  friend Index operator*(const Index& a, const Dim& factor);
  friend Index operator-(const Index& a, const Index& b) { return a + b * -1; }

  // Ranges take no part in comparisons.
  friend std::strong_ordering operator<=>(const Index& a, const Index& b);
  friend bool operator==(const Index& a, const Index& b) {
    return (a <=> b) == 0;
  }

 private:
  void DeriveRange();

  std::vector<Term> terms_;
  Dim constant_;
  Dims offsets_;
  Dim low_;
  Dim high_;
};

// One index for each axis of a tensor: one element, or one for each lane.
using Position = std::vector<Index>;

int LanesOf(const Position& position);
Position Join(Position leading, const Position& rest);
// The same position, where the caller knows it to lie in `shape`.
Position Inside(Position position, const Dims& shape);

}  // namespace weldnn::codegen

#endif  // WELDNN_CODEGEN_EVALUATION_INDEX_H_
