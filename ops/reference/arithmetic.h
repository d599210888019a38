// Arithmetic on elements of any data type.

#ifndef WELDNN_OPS_REFERENCE_ARITHMETIC_H_
#define WELDNN_OPS_REFERENCE_ARITHMETIC_H_

#include "weldnn/data_type.h"
#include "weldnn/number.h"

namespace weldnn::reference {

// Floats are left in double precision; integers wrap to the type.
class Arithmetic {
 public:
  explicit Arithmetic(DataType type) : type_(type) {}

  // From an element of any type.
  Number Cast(Number x) const;

  Number Add(Number a, Number b) const;
  Number Sub(Number a, Number b) const;
  Number Mul(Number a, Number b) const;
  Number Div(Number a, Number b) const;
  Number Pow(Number base, Number exponent) const;
  Number Neg(Number x) const;
  Number Abs(Number x) const;
  Number Max(Number a, Number b) const;
  Number Min(Number a, Number b) const;

  bool Less(Number a, Number b) const;
  bool Equal(Number a, Number b) const;
  bool IsNaN(Number x) const { return !Equal(x, x); }

 private:
  // These give `operation` the operands in a C++ type that holds them.
  Number Wrapping(Number a, Number b, auto operation) const;
  bool Compare(Number a, Number b, auto operation) const;

  DataType type_;
};

}  // namespace weldnn::reference

#endif  // WELDNN_OPS_REFERENCE_ARITHMETIC_H_
