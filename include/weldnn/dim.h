// A size that may be open: a number, or a formula in named sizes that each call
// settles.
//
//   Dim batch = Dim::Named("batch");
//   Dim tokens = Dim::Named("tokens", {.max = 512, .hint = 64});
//   Dims rows = {batch * tokens, 384};

#ifndef WELDNN_DIM_H_
#define WELDNN_DIM_H_

#include <compare>
#include <concepts>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "weldnn/tensor_type.h"

namespace weldnn {

namespace internal {
struct Formula;
}

struct DimOptions {
  // A call with a size outside these is refused.
  int64_t min = 1;
  int64_t max = kMaxDimension;
  // The size that code is tuned for, or 0 to leave that to the library. Code is
  // right for every size.
  int64_t hint = 0;

  friend auto operator<=>(const DimOptions&, const DimOptions&) = default;
};

// Formulas are kept in a normal form, so `a == b` says that two sizes are
// certain to be equal, and `a != b` only that they may differ.
class Dim {
 public:
  Dim() = default;
  // NOLINTNEXTLINE(google-explicit-constructor)
  Dim(std::integral auto number) : number_(static_cast<int64_t>(number)) {}
  static Dim Named(std::string name, const DimOptions& options = {});

  bool is_number() const { return formula_ == nullptr; }
  // Only of a Dim that is one.
  int64_t number() const;

  friend Dim operator+(const Dim& a, const Dim& b);
  friend Dim operator-(const Dim& a, const Dim& b);
  friend Dim operator*(const Dim& a, const Dim& b);
  Dim operator-() const { return Dim() - *this; }
  Dim& operator+=(const Dim& other) { return *this = *this + other; }
  Dim& operator-=(const Dim& other) { return *this = *this - other; }
  Dim& operator*=(const Dim& other) { return *this = *this * other; }

  friend bool operator==(const Dim& a, const Dim& b);
  // An order for sorting formulas, which says nothing of their values.
  friend std::strong_ordering operator<=>(const Dim& a, const Dim& b);
  friend bool operator<(const Dim&, const Dim&) = delete;
  friend bool operator>(const Dim&, const Dim&) = delete;
  friend bool operator<=(const Dim&, const Dim&) = delete;
  friend bool operator>=(const Dim&, const Dim&) = delete;

  // Such as "64", "batch*tokens" or "(height+1)/2". Division rounds down.
  std::string ToString() const;
  template <typename Sink>
  friend void AbslStringify(Sink& sink, const Dim& dim) {
    sink.Append(dim.ToString());
  }

 private:
  friend struct internal::Formula;

  int64_t number_ = 0;
  std::shared_ptr<const internal::Formula> formula_;
};

// A call in which `b` is not positive is refused.
Dim FloorDiv(const Dim& a, const Dim& b);
Dim CeilDiv(const Dim& a, const Dim& b);
Dim Min(const Dim& a, const Dim& b);
Dim Max(const Dim& a, const Dim& b);

// A shape whose extents may be open.
class Dims : public std::vector<Dim> {
 public:
  using std::vector<Dim>::vector;
  Dims() = default;
  // NOLINTBEGIN(google-explicit-constructor)
  Dims(std::vector<Dim> dims) : std::vector<Dim>(std::move(dims)) {}
  Dims(const Shape& shape) : std::vector<Dim>(shape.begin(), shape.end()) {}
  // NOLINTEND(google-explicit-constructor)

  // Whether all are numbers.
  bool is_fixed() const;
  // Only of those that are.
  Shape numbers() const;
  // Such as "[batch,3,224,224]".
  std::string ToString() const;

  friend bool operator==(const Dims& a, const Dims& b);
  friend std::strong_ordering operator<=>(const Dims& a, const Dims& b);
  template <typename Sink>
  friend void AbslStringify(Sink& sink, const Dims& dims) {
    sink.Append(dims.ToString());
  }
};

}  // namespace weldnn

#endif  // WELDNN_DIM_H_
