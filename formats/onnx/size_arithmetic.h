// Arithmetic on the elements of tensors that hold open sizes. Operators go by
// ONNX's names. Each function gives nothing if no formula is exact.

#ifndef WELDNN_FORMATS_ONNX_SIZE_ARITHMETIC_H_
#define WELDNN_FORMATS_ONNX_SIZE_ARITHMETIC_H_

#include <optional>
#include <string_view>

#include "formats/onnx/assumptions.h"
#include "formats/onnx/binding.h"

namespace weldnn::onnx {

std::optional<SizeElement> ToFraction(double value);

// What one operator makes of elements of one data type: an integer type, or
// float32. Integers do not wrap here.
class SizeArithmetic {
 public:
  using Element = std::optional<SizeElement>;

  SizeArithmetic(DataType type, Assumptions& assumptions)
      : is_float_(IsFloat(type)), sizes_(assumptions) {}

  // Whether the element is its fraction, unrounded.
  bool IsExact(const SizeElement& x);

  Element Unary(std::string_view op, const SizeElement& x);
  Element Cast(const SizeElement& x, DataType type, bool to_bool = false);
  Element Binary(std::string_view op, const SizeElement& a,
                 const SizeElement& b);

 private:
  bool IsEqual(const Dim& a, const Dim& b);
  bool IsNoLess(const Dim& a, const Dim& b);
  bool IsShort(const Dim& n);
  Dim Truncate(const Dim& n, const Dim& d);
  Element Divide(std::string_view op, const Dim& x, const Dim& y);

  bool is_float_;
  Assumptions& sizes_;
};

}  // namespace weldnn::onnx

#endif  // WELDNN_FORMATS_ONNX_SIZE_ARITHMETIC_H_
