// Applies any operator to any value, with random options and other operands.

#ifndef WELDNN_TESTS_RANDOM_OPERATORS_H_
#define WELDNN_TESTS_RANDOM_OPERATORS_H_

#include "ops/op_table.h"
#include "tests/random/draft.h"

namespace weldnn::test {

// `x` is the first operand, once it is cast and reshaped to suit.
ValueId ApplyAny(Draft& d, Op op, ValueId x);

// `x`, cast and reshaped as needed.
ValueId Adapt(Draft& d, ValueId x, const TensorInfo& operand);

// Draws the options that the table says enough about: flags, choices and reals.
Attributes AnyOptions(Draft& d, Op op);

// Of an image, 1 or 3: the one that is not open, or else the longer.
int64_t LikelyChannelAxis(const Draft& d, ValueId x);

// The operators that sum products, from products.cc. `x` suits them.
ValueId AnyMatmul(Draft& d, Op op, ValueId x);
ValueId AnyConv(Draft& d, Op op, ValueId x);
ValueId AnyPool(Draft& d, Op op, ValueId x);
ValueId AnyRecurrent(Draft& d, Op op, ValueId x);

}  // namespace weldnn::test

#endif  // WELDNN_TESTS_RANDOM_OPERATORS_H_
