// Symbolic indices. Views and reshapes become arithmetic on these, and since
// most of it cancels, a chain of them usually costs nothing in the code.

#ifndef WELDNN_CODEGEN_EVALUATION_INDEX_H_
#define WELDNN_CODEGEN_EVALUATION_INDEX_H_

#include <compare>
#include <cstdint>
#include <optional>
#include <tuple>
#include <vector>

#include "weldnn/tensor_type.h"

namespace weldnn::codegen {

// An integer that is known only at run time. An Indexer makes them.
struct Variable {
  int id;
  int64_t low;
  int64_t high;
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
// is known to stay in.
class Index {
 public:
  struct Term {
    Variable variable;
    int64_t factor;
    friend auto operator<=>(const Term&, const Term&) = default;
  };

  Index(int64_t constant = 0)  // NOLINT(google-explicit-constructor)
      : constant_(constant), low_(constant), high_(constant) {}
  Index(std::vector<Term> terms, int64_t constant,
        std::vector<int64_t> offsets = {});
  // 0, 1, … count - 1 across the lanes.
  static Index Lanes(int64_t count);
  // 0, 1, … count - 1 in vectors of `lanes`, of which the last may be narrower.
  static std::vector<Index> Vectors(int64_t count, int lanes);

  // Ordered by variable, so those of outer loops come first.
  const std::vector<Term>& terms() const { return terms_; }
  int64_t constant() const { return constant_; }
  // Empty if they are all 0. The first one always is.
  const std::vector<int64_t>& offsets() const { return offsets_; }
  int64_t offset(int lane) const {
    return offsets_.empty() ? 0 : offsets_[lane];
  }
  int64_t low() const { return low_; }
  int64_t high() const { return high_; }

  // 1 if every lane has the same value.
  int lanes() const;
  // Whether the lanes differ by more than their offsets.
  bool IsIrregular() const;
  // The difference from each lane to the next, if it is one number.
  std::optional<int64_t> LaneStep() const;
  std::optional<int64_t> AsConstant() const;
  bool IsInside(int64_t extent) const { return low_ >= 0 && high_ < extent; }

  // The same index, where the caller knows a narrower range.
  Index Within(int64_t low, int64_t high) const;

  friend Index operator+(const Index& a, const Index& b);
  friend Index operator*(const Index& a, int64_t factor);
  friend Index operator-(const Index& a, const Index& b) { return a + b * -1; }

  // Ranges take no part in comparisons.
  friend auto operator<=>(const Index& a, const Index& b) {
    return a.Key() <=> b.Key();
  }
  friend bool operator==(const Index& a, const Index& b) {
    return a.Key() == b.Key();
  }

 private:
  std::tuple<int64_t, const std::vector<Term>&, const std::vector<int64_t>&>
  Key() const {
    return {constant_, terms_, offsets_};
  }

  std::vector<Term> terms_;
  int64_t constant_;
  std::vector<int64_t> offsets_;
  int64_t low_;
  int64_t high_;
};

// One index for each axis of a tensor: one element, or one for each lane.
using Position = std::vector<Index>;

int LanesOf(const Position& position);
// The same position, where the caller knows it to lie in `shape`.
Position Inside(Position position, const Shape& shape);

}  // namespace weldnn::codegen

#endif  // WELDNN_CODEGEN_EVALUATION_INDEX_H_
