// Integer arithmetic on sizes.

#ifndef WELDNN_BASE_ARITHMETIC_H_
#define WELDNN_BASE_ARITHMETIC_H_

#include <cstdint>
#include <optional>

namespace weldnn {

// These round toward an infinity for any `a`; `b` must be positive.
constexpr int64_t FloorDiv(int64_t a, int64_t b) {
  return a / b - (a % b < 0 ? 1 : 0);
}
constexpr int64_t CeilDiv(int64_t a, int64_t b) {
  return a / b + (a % b > 0 ? 1 : 0);
}
constexpr int64_t RoundUp(int64_t a, int64_t b) { return CeilDiv(a, b) * b; }

// An integer that remembers an overflow anywhere in the expression behind it.
class Checked {
 public:
  // NOLINTNEXTLINE(google-explicit-constructor)
  constexpr Checked(int64_t value) : value_(value) {}

  // Nothing after an overflow.
  std::optional<int64_t> value() const {
    return overflowed_ ? std::nullopt : std::optional(value_);
  }

  friend Checked operator+(Checked a, Checked b) {
    a.overflowed_ |=
        __builtin_add_overflow(a.value_, b.value_, &a.value_) || b.overflowed_;
    return a;
  }
  friend Checked operator-(Checked a, Checked b) {
    a.overflowed_ |=
        __builtin_sub_overflow(a.value_, b.value_, &a.value_) || b.overflowed_;
    return a;
  }
  friend Checked operator*(Checked a, Checked b) {
    a.overflowed_ |=
        __builtin_mul_overflow(a.value_, b.value_, &a.value_) || b.overflowed_;
    return a;
  }

 private:
  int64_t value_;
  bool overflowed_ = false;
};

}  // namespace weldnn

#endif  // WELDNN_BASE_ARITHMETIC_H_
