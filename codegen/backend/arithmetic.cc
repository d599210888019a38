// The operations of emitter.h that compute on values and move their lanes.

#include <algorithm>
#include <array>

#include "codegen/backend/emitter.h"
#include "codegen/backend/ir.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace weldnn::codegen {
namespace {

namespace arith = mlir::arith;

// Gives all terms one type and at least `lanes` lanes.
template <size_t N>
std::array<Value, N> Unify(const std::array<Term, N>& terms, int lanes = 1) {
  Value like;
  for (const Term& term : terms) {
    if (term.is_number) continue;
    like = term.value;
    lanes = std::max(lanes, like.lanes());
  }
  std::array<Value, N> values;
  std::ranges::transform(terms, values.begin(), [&](const Term& term) {
    return term.is_number
               ? like.emitter().Constant(like.scalar(), term.number, lanes)
               : Splat(term.value, lanes);
  });
  return values;
}

template <typename FloatOp, typename SignedOp = FloatOp,
          typename UnsignedOp = SignedOp>
Value Binary(const Term& left, const Term& right) {
  const auto [a, b] = Unify<2>({left, right});
  if (IsFloat(a.scalar()))
    return Ir(a).Make<FloatOp>(a.scalar(), Ir::Of(a), Ir::Of(b));
  if (IsSigned(a.scalar()))
    return Ir(a).Make<SignedOp>(a.scalar(), Ir::Of(a), Ir::Of(b));
  return Ir(a).Make<UnsignedOp>(a.scalar(), Ir::Of(a), Ir::Of(b));
}

Value Compare(const Term& left, const Term& right, arith::CmpFPredicate floats,
              arith::CmpIPredicate signs, arith::CmpIPredicate no_signs) {
  const auto [a, b] = Unify<2>({left, right});
  if (IsFloat(a.scalar()))
    return Ir(a).Make<arith::CmpFOp>(Scalar::kBool, floats, Ir::Of(a),
                                     Ir::Of(b));
  return Ir(a).Make<arith::CmpIOp>(Scalar::kBool,
                                   IsSigned(a.scalar()) ? signs : no_signs,
                                   Ir::Of(a), Ir::Of(b));
}

template <typename Op>
Value Unary(Value a) {
  return Ir(a).Make<Op>(a.scalar(), Ir::Of(a));
}

template <typename Op>
Value Conversion(Value a, Scalar to) {
  const Ir ir(a);
  return ir.Make<Op>(to, ir.Type(to, a.lanes()), Ir::Of(a));
}

// In other instructions, and with whole sums.
Value SpellDot(const DotInstruction& dot, Value first, Value second,
               Value sum) {
  const int bits = BitWidth(dot.second);
  for (int low = 32 - bits; low >= 0; low -= bits) {
    const auto number = [&](Value word, DataType type) {
      const Value top = word << (32 - bits - low);
      if (IsFloat(type)) return BitCast(top & -0x10000, Scalar::kF32);
      return IsSigned(type) ? top >> (32 - bits) : (top >> (32 - bits)) & 255;
    };
    sum = sum + number(first, dot.first) * number(second, dot.second);
  }
  return sum;
}

}  // namespace

Value operator+(const Term& a, const Term& b) {
  return Binary<arith::AddFOp, arith::AddIOp>(a, b);
}
Value operator-(const Term& a, const Term& b) {
  return Binary<arith::SubFOp, arith::SubIOp>(a, b);
}
Value operator*(const Term& a, const Term& b) {
  return Binary<arith::MulFOp, arith::MulIOp>(a, b);
}
Value operator/(const Term& a, const Term& b) {
  return Binary<arith::DivFOp, arith::DivSIOp, arith::DivUIOp>(a, b);
}
Value operator&(const Term& a, const Term& b) {
  return Binary<arith::AndIOp>(a, b);
}
Value operator|(const Term& a, const Term& b) {
  return Binary<arith::OrIOp>(a, b);
}
Value operator^(const Term& a, const Term& b) {
  return Binary<arith::XOrIOp>(a, b);
}
Value operator<<(const Term& a, const Term& b) {
  return Binary<arith::ShLIOp>(a, b);
}
Value operator>>(const Term& a, const Term& b) {
  return Binary<arith::ShRSIOp, arith::ShRSIOp, arith::ShRUIOp>(a, b);
}
Value operator-(Value a) {
  return IsFloat(a.scalar()) ? Unary<arith::NegFOp>(a) : 0 - a;
}

using Floats = arith::CmpFPredicate;
using Integers = arith::CmpIPredicate;

Value operator<(const Term& a, const Term& b) {
  return Compare(a, b, Floats::OLT, Integers::slt, Integers::ult);
}
Value operator<=(const Term& a, const Term& b) {
  return Compare(a, b, Floats::OLE, Integers::sle, Integers::ule);
}
Value Equal(const Term& a, const Term& b) {
  return Compare(a, b, Floats::OEQ, Integers::eq, Integers::eq);
}
Value NotEqual(const Term& a, const Term& b) {
  return Compare(a, b, Floats::UNE, Integers::ne, Integers::ne);
}

Value Any(Value mask) {
  if (mask.lanes() == 1) return mask;
  return Ir(mask).Make<mlir::vector::ReductionOp>(
      Scalar::kBool, mlir::vector::CombiningKind::OR, Ir::Of(mask));
}

Value Select(Value condition, const Term& a, const Term& b) {
  const auto [x, y] = Unify<2>({a, b}, condition.lanes());
  return Ir(x).Make<arith::SelectOp>(x.scalar(), Ir::Of(condition), Ir::Of(x),
                                     Ir::Of(y));
}

Value Fma(const Term& a, const Term& b, const Term& c) {
  const auto [x, y, z] = Unify<3>({a, b, c});
  const Target& target = x.emitter().target();
  if (x.scalar() == Scalar::kF32 && target.instructions.Has("relaxed-simd")) {
    return Ir(x).Make<mlir::LLVM::FMulAddOp>(x.scalar(), Ir::Of(x), Ir::Of(y),
                                             Ir::Of(z));
  }
  if (!target.has_fma) return x * y + z;
  return Ir(x).Make<mlir::math::FmaOp>(x.scalar(), Ir::Of(x), Ir::Of(y),
                                       Ir::Of(z));
}

Value Dot(const DotInstruction& dot, Value first, Value second, Value sum) {
  const int lanes = sum.lanes();
  if (dot.intrinsic.empty() || lanes != sum.emitter().target().lanes)
    return SpellDot(dot, first, second, sum);
  const Ir ir(sum);
  const auto as = [&](mlir::Type element, mlir::Value words) -> mlir::Value {
    return ir.Create<mlir::LLVM::BitcastOp>(
        Ir::WithLanes(element, 32 * lanes / element.getIntOrFloatBitWidth()),
        words);
  };
  const mlir::Type factor =
      dot.second == DataType::kBFloat16
          ? mlir::Type(ir.builder.getBF16Type())
          : ir.Type(dot.takes_words ? Scalar::kI32 : ScalarOf(dot.second));
  const mlir::Value a = as(factor, Ir::Of(Splat(first, lanes)));
  const mlir::Value b = as(factor, Ir::Of(Splat(second, lanes)));
  const auto call = [&](mlir::Value like, mlir::ValueRange operands) {
    return ir
        .Create<mlir::LLVM::CallIntrinsicOp>(
            like.getType(), ir.builder.getStringAttr(dot.intrinsic), operands)
        .getResult(0);
  };
  const mlir::Value whole = Ir::Of(sum);
  switch (dot.sums) {
    case DotInstruction::Sums::kAlone:
      return sum + ir.Wrap(call(whole, {a, b}), Scalar::kI32);
    case DotInstruction::Sums::kAdded:
    case DotInstruction::Sums::kSquare:
      return ir.Wrap(call(whole, {whole, a, b}), sum.scalar());
    case DotInstruction::Sums::kSaturating:
    case DotInstruction::Sums::kHalves:
      break;
  }
  const auto as_words = [&](mlir::Value halves) {
    return ir.Wrap(as(ir.Type(Scalar::kI32), halves), Scalar::kI32);
  };
  const mlir::Value earlier = as(ir.Type(Scalar::kI16), whole);
  const mlir::Value halves = call(earlier, {a, b});
  return dot.sums == DotInstruction::Sums::kHalves
             ? as_words(ir.Create<arith::AddIOp>(earlier, halves))
             : AddHalves(as_words(halves), sum);
}

Value AddHalves(Value halves, Value sum) {
  Emitter& emitter = sum.emitter();
  return Dot(*emitter.target().FindDot(DataType::kInt16, DataType::kInt16),
             halves, emitter.Constant(Scalar::kI32, 0x10001), sum);
}

Value Abs(Value a) { return Unary<mlir::math::AbsFOp>(a); }
Value Sqrt(Value a) { return Unary<mlir::math::SqrtOp>(a); }
Value Floor(Value a) { return Unary<mlir::math::FloorOp>(a); }
Value Ceil(Value a) { return Unary<mlir::math::CeilOp>(a); }
Value RoundEven(Value a) { return Unary<mlir::math::RoundEvenOp>(a); }

Value Convert(Value a, Scalar to) {
  const Scalar from = a.scalar();
  if (from == to) return a;
  if (IsFloat(from) && IsFloat(to)) {
    return to == Scalar::kF64 ? Conversion<arith::ExtFOp>(a, to)
                              : Conversion<arith::TruncFOp>(a, to);
  }
  if (IsFloat(from))
    return IsSigned(to) ? Conversion<arith::FPToSIOp>(a, to)
                        : Conversion<arith::FPToUIOp>(a, to);
  if (IsFloat(to))
    return IsSigned(from) ? Conversion<arith::SIToFPOp>(a, to)
                          : Conversion<arith::UIToFPOp>(a, to);
  if (ByteSize(to) > ByteSize(from) || from == Scalar::kBool) {
    return IsSigned(from) ? Conversion<arith::ExtSIOp>(a, to)
                          : Conversion<arith::ExtUIOp>(a, to);
  }
  return ByteSize(to) < ByteSize(from) ? Conversion<arith::TruncIOp>(a, to)
                                       : BitCast(a, to);
}

Value BitCast(Value a, Scalar to) {
  if (IsFloat(a.scalar()) == IsFloat(to)) return Ir(a).Wrap(Ir::Of(a), to);
  return Conversion<arith::BitcastOp>(a, to);
}

Value ConvertFloat16(Value a) {
  const Ir ir(a);
  const mlir::Type half = Ir::WithLanes(ir.builder.getF16Type(), a.lanes());
  if (a.scalar() == Scalar::kF32) {
    return ir.Make<arith::BitcastOp>(
        Scalar::kU16, ir.Type(Scalar::kU16, a.lanes()),
        ir.Create<arith::TruncFOp>(half, Ir::Of(a)).getResult());
  }
  return ir.Make<arith::ExtFOp>(
      Scalar::kF32, ir.Type(Scalar::kF32, a.lanes()),
      ir.Create<arith::BitcastOp>(half, Ir::Of(a)).getResult());
}

Value Splat(Value a, int lanes) {
  if (a.lanes() == lanes) return a;
  const Ir ir(a);
  return ir.Make<mlir::vector::SplatOp>(a.scalar(), ir.Type(a.scalar(), lanes),
                                        Ir::Of(a));
}

Value Extract(Value a, int lane) {
  if (a.lanes() == 1) return a;
  return Ir(a).Make<mlir::vector::ExtractOp>(a.scalar(), Ir::Of(a),
                                             int64_t{lane});
}

Value FromLanes(const Values& lanes) {
  if (lanes.size() == 1) return lanes[0];
  // Not a splat of the first: for AVX-512, LLVM 21 can lose a lane that is
  // inserted into a splat of another vector's lane.
  Value vector = lanes[0].emitter().Constant(lanes[0].scalar(), 0,
                                             static_cast<int>(lanes.size()));
  for (int64_t lane = 0; lane < std::ssize(lanes); ++lane) {
    vector = Ir(vector).Make<mlir::vector::InsertOp>(
        vector.scalar(), Ir::Of(lanes[lane]), Ir::Of(vector), lane);
  }
  return vector;
}

Value Shuffle(Value a, Value b, absl::Span<const int64_t> lanes) {
  if (lanes.size() == 1 || a.lanes() == 1 || a.lanes() != b.lanes()) {
    Values picked;
    for (const int64_t lane : lanes) {
      const int i = static_cast<int>(lane);
      picked.push_back(i < a.lanes() ? Extract(a, i)
                                     : Extract(b, i - a.lanes()));
    }
    return FromLanes(picked);
  }
  return Ir(a).Make<mlir::vector::ShuffleOp>(
      a.scalar(), Ir::Of(a), Ir::Of(b),
      llvm::ArrayRef(lanes.data(), lanes.size()));
}

}  // namespace weldnn::codegen
