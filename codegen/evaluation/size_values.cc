#include "codegen/evaluation/size_values.h"

#include <algorithm>

namespace weldnn::codegen {
namespace {

// ⌊x / d⌋ is ~(~x / d) for a negative x.
template <typename F>
Value RoundingDown(Value x, bool may_be_negative, F divide) {
  if (!may_be_negative) return divide(x);
  const Value sign = x >> 63;
  return divide(x ^ sign) ^ sign;
}

}  // namespace

Value SizeValues::Of(const Dim& dim) {
  if (dim.is_number()) return emitter_.Int(dim.number());
  Value& value = values_[dim];
  if (!value.visible()) value = emitter_.AtEntry([&] { return Compute(dim); });
  return value;
}

Value SizeValues::Compute(const Dim& dim) {
  if (HasNoValue(dim)) {
    failure_ = dim;
    return emitter_.Int(1);
  }
  if (const Symbol* symbol = AsSymbol(dim)) {
    const auto place = std::ranges::find(symbols_, symbol->name);
    return Load(Advance(emitter_.Argument(argument_), Scalar::kI64,
                        place - symbols_.begin()),
                Scalar::kI64, 1, /*invariant=*/true);
  }
  const auto [kind, left, right] = OperationOf(dim);
  const Value a = Of(left);
  const Value b = Of(right);
  switch (kind) {
    case Operation::Kind::kAdd:
      return a + b;
    case Operation::Kind::kMultiply:
      return a * b;
    case Operation::Kind::kMin:
      return Min(a, b);
    case Operation::Kind::kMax:
      return Max(a, b);
    case Operation::Kind::kFloorDiv:
      break;
  }
  // The divisor may be 0 in a call that skips the code that wants the quotient.
  const Value divisor =
      BitCast(LowerBound(right) < 1 ? Max(b, 1) : b, Scalar::kU64);
  return RoundingDown(a, LowerBound(left) < 0, [&](Value x) {
    return BitCast(BitCast(x, Scalar::kU64) / divisor, Scalar::kI64);
  });
}

// A product with the reciprocal is quicker than a division, on some CPUs many
// times. x + ½ is at least ½ from each multiple of the divisor, which is more
// than the two roundings can bridge.
Value SizeValues::Divide(Value x, const Dim& divisor, bool may_be_negative) {
  if (divisor.is_number()) {
    return RoundingDown(x, may_be_negative, [&](Value y) {
      return BitCast(BitCast(y, Scalar::kU64) / divisor.number(), Scalar::kI64);
    });
  }
  Value& reciprocal = reciprocals_[divisor];
  if (!reciprocal.visible()) {
    reciprocal = emitter_.AtEntry(
        [&] { return 1.0 / Convert(Max(Of(divisor), 1), Scalar::kF64); });
  }
  return RoundingDown(x, may_be_negative, [&](Value y) {
    return Convert((Convert(y, Scalar::kF64) + 0.5) * reciprocal, Scalar::kI64);
  });
}

}  // namespace weldnn::codegen
