// One element of any type.

#ifndef WELDNN_NUMBER_H_
#define WELDNN_NUMBER_H_

#include <concepts>
#include <cstdint>
#include <string>
#include <type_traits>
#include <variant>

#include "weldnn/data_type.h"

namespace weldnn {

// WebNN's MLNumber: holds every value of every data type exactly.
class Number {
 public:
  Number() = default;
  // NOLINTBEGIN(google-explicit-constructor)
  Number(std::floating_point auto value) : value_(static_cast<double>(value)) {}
  Number(std::signed_integral auto value)
      : value_(static_cast<int64_t>(value)) {}
  Number(std::unsigned_integral auto value)
      : value_(static_cast<uint64_t>(value)) {}
  // NOLINTEND(google-explicit-constructor)

  // A static_cast of the value held.
  template <typename T>
  T As() const {
    return std::visit([](auto value) { return static_cast<T>(value); }, value_);
  }
  bool is_float() const { return std::holds_alternative<double>(value_); }

  // WebNN's "cast a number": the nearest value of `type`, ties to even.
  // Integers saturate, and take NaN as 0.
  Number CastTo(DataType type) const;

  // The shortest text that reads back as this value.
  std::string ToString() const;

 private:
  std::variant<double, int64_t, uint64_t> value_;
};

// IEEE binary16 as its bits. Rounds to nearest, ties to even.
uint16_t ToFloat16(double value);
float FromFloat16(uint16_t bits);

}  // namespace weldnn

#endif  // WELDNN_NUMBER_H_
