#include "codegen/backend/emitter.h"

#include <algorithm>
#include <array>
#include <string>

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/BuiltinOps.h"

namespace weldnn::codegen {

namespace arith = mlir::arith;
namespace scf = mlir::scf;

// The bridge between the vocabulary and MLIR.
struct Ir {
  explicit Ir(Emitter& emitter) : emitter(emitter), builder(emitter.builder_) {}
  explicit Ir(Value value) : Ir(value.emitter()) {}

  static mlir::Value Of(Value value) {
    return mlir::Value::getFromOpaquePointer(value.ir_);
  }

  static llvm::SmallVector<mlir::Value> Of(const Values& values) {
    llvm::SmallVector<mlir::Value> result;
    for (Value value : values) result.push_back(Of(value));
    return result;
  }

  Value Wrap(mlir::Value ir, Scalar scalar) const {
    Value value;
    value.emitter_ = &emitter;
    value.ir_ = ir.getAsOpaquePointer();
    value.scalar_ = scalar;
    value.scope_ = emitter.open_scopes_.back();
    if (auto type = mlir::dyn_cast<mlir::VectorType>(ir.getType())) {
      value.lanes_ = static_cast<int>(type.getNumElements());
    }
    return value;
  }

  Values Wrap(mlir::ValueRange range, const Values& like) const {
    Values values;
    for (size_t i = 0; i < like.size(); ++i)
      values.push_back(Wrap(range[i], like[i].scalar()));
    return values;
  }

  template <typename Op, typename... Arguments>
  Op Create(Arguments&&... arguments) const {
    return builder.create<Op>(builder.getUnknownLoc(),
                              std::forward<Arguments>(arguments)...);
  }

  template <typename Op, typename... Arguments>
  Value Make(Scalar scalar, Arguments&&... arguments) const {
    return Wrap(Create<Op>(std::forward<Arguments>(arguments)...)->getResult(0),
                scalar);
  }

  static mlir::Type WithLanes(mlir::Type element, int64_t lanes) {
    return lanes == 1 ? element : mlir::VectorType::get({lanes}, element);
  }

  mlir::Type Type(Scalar scalar, int64_t lanes = 1) const {
    if (scalar == Scalar::kPointer)
      return mlir::LLVM::LLVMPointerType::get(builder.getContext());
    if (scalar == Scalar::kF32) return WithLanes(builder.getF32Type(), lanes);
    if (scalar == Scalar::kF64) return WithLanes(builder.getF64Type(), lanes);
    return WithLanes(builder.getIntegerType(
                         scalar == Scalar::kBool ? 1 : 8 * ByteSize(scalar)),
                     lanes);
  }

  mlir::TypedAttr Attribute(Scalar scalar, Number value) const {
    const mlir::Type type = Type(scalar);
    if (IsFloat(scalar)) return builder.getFloatAttr(type, value.As<double>());
    return builder.getIntegerAttr(type,
                                  llvm::APInt(64, value.As<uint64_t>())
                                      .trunc(type.getIntOrFloatBitWidth()));
  }

  mlir::DenseElementsAttr Elements(mlir::ShapedType type, Scalar scalar,
                                   absl::Span<const int64_t> values) const {
    llvm::SmallVector<mlir::Attribute> elements;
    for (int64_t value : values) elements.push_back(Attribute(scalar, value));
    return mlir::DenseElementsAttr::get(type, elements);
  }

  // Fills `block` with `body`, whose values end with the block.
  Values Fill(mlir::Block* block, absl::FunctionRef<Values()> body) const {
    const mlir::OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToStart(block);
    emitter.open_scopes_.push_back(emitter.scopes_++);
    Values results = body();
    Create<scf::YieldOp>(Of(results));
    emitter.open_scopes_.pop_back();
    return results;
  }

  Emitter& emitter;
  mlir::OpBuilder& builder;
};

namespace {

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

// A kAlone or kAdded in other instructions.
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

// WebAssembly has no say over the caches.
bool ControlsCaches(const Emitter& emitter) {
  return emitter.target().instructions.architecture != kWasm;
}

}  // namespace

Scalar ScalarOf(DataType type) {
  switch (BitWidth(type)) {
    case 64:
      return IsFloat(type)    ? Scalar::kF64
             : IsSigned(type) ? Scalar::kI64
                              : Scalar::kU64;
    case 32:
      return IsFloat(type)    ? Scalar::kF32
             : IsSigned(type) ? Scalar::kI32
                              : Scalar::kU32;
    case 16:
      return type == DataType::kInt16 ? Scalar::kI16 : Scalar::kU16;
    default:
      return IsSigned(type) ? Scalar::kI8 : Scalar::kU8;
  }
}

int ByteSize(Scalar scalar) {
  static constexpr std::array kSizes = {1, 1, 1, 2, 2, 4, 4, 8, 8, 4, 8, 8};
  return kSizes[static_cast<size_t>(scalar)];
}

bool IsFloat(Scalar scalar) {
  return scalar == Scalar::kF32 || scalar == Scalar::kF64;
}

bool IsSigned(Scalar scalar) {
  return scalar == Scalar::kI8 || scalar == Scalar::kI16 ||
         scalar == Scalar::kI32 || scalar == Scalar::kI64;
}

bool Value::visible() const {
  return emitter_ != nullptr &&
         std::ranges::binary_search(emitter_->open_scopes_, scope_);
}

Emitter::Emitter(mlir::OpBuilder& builder, const Target& target)
    : builder_(builder), target_(target) {
  for (const mlir::Value parameter : builder.getBlock()->getArguments()) {
    parameters_.push_back(Ir(*this).Wrap(
        parameter,
        parameter.getType().isInteger() ? Scalar::kI64 : Scalar::kPointer));
  }
}

Value Emitter::Argument(int index) {
  // An address takes 8 bytes of the table, also where it has only 4.
  return Load(Advance(parameters_[0], Scalar::kU64, index), Scalar::kPointer, 1,
              true);
}

Value Emitter::AtEntry(absl::FunctionRef<Value()> code) {
  const mlir::OpBuilder::InsertionGuard guard(builder_);
  const mlir::Block* entry = Ir::Of(parameters_[0]).getParentBlock();
  while (builder_.getBlock() != entry)
    builder_.setInsertionPoint(builder_.getBlock()->getParentOp());
  std::vector<int> scopes = std::exchange(open_scopes_, {0});
  const Value value = code();
  open_scopes_ = std::move(scopes);
  return value;
}

Value Emitter::Constant(Scalar scalar, Number value, int lanes) {
  const Ir ir(*this);
  mlir::TypedAttr attribute = ir.Attribute(scalar, value);
  if (lanes > 1) {
    attribute = mlir::DenseElementsAttr::get(
        mlir::cast<mlir::ShapedType>(ir.Type(scalar, lanes)), attribute);
  }
  return ir.Make<arith::ConstantOp>(scalar, attribute);
}

Value Emitter::Vector(Scalar scalar, absl::Span<const int64_t> values) {
  if (values.size() == 1) return Constant(scalar, values[0]);
  const Ir ir(*this);
  const auto type =
      mlir::cast<mlir::ShapedType>(ir.Type(scalar, std::ssize(values)));
  return ir.Make<arith::ConstantOp>(scalar, ir.Elements(type, scalar, values));
}

Value Emitter::Table(Scalar scalar, absl::Span<const int64_t> values) {
  const Ir ir(*this);
  const std::string name = "table" + std::to_string(tables_++);
  {
    const mlir::OpBuilder::InsertionGuard guard(builder_);
    builder_.setInsertionPoint(Ir::Of(begin()).getParentBlock()->getParentOp());
    const auto tensor =
        mlir::RankedTensorType::get({std::ssize(values)}, ir.Type(scalar));
    ir.Create<mlir::LLVM::GlobalOp>(
        mlir::LLVM::LLVMArrayType::get(ir.Type(scalar), values.size()),
        /*isConstant=*/true, mlir::LLVM::Linkage::Private, name,
        ir.Elements(tensor, scalar, values));
  }
  return ir.Make<mlir::LLVM::AddressOfOp>(Scalar::kPointer,
                                          ir.Type(Scalar::kPointer), name);
}

Values Emitter::For(Value begin, Value end, const Values& initial,
                    absl::FunctionRef<Values(Value, const Values&)> body) {
  const Ir ir(*this);
  const auto no_body = [](mlir::OpBuilder&, mlir::Location, mlir::Value,
                          mlir::ValueRange) {};
  auto loop = ir.Create<scf::ForOp>(Ir::Of(begin), Ir::Of(end), Ir::Of(Int(1)),
                                    Ir::Of(initial), no_body);
  ir.Fill(loop.getBody(), [&] {
    return body(ir.Wrap(loop.getInductionVar(), Scalar::kI64),
                ir.Wrap(loop.getRegionIterArgs(), initial));
  });
  return ir.Wrap(loop.getResults(), initial);
}

Values Emitter::If(Value condition, absl::FunctionRef<Values()> then,
                   absl::FunctionRef<Values()> otherwise) {
  // The branches come first, since they decide the types of the results.
  const Ir ir(*this);
  auto branch =
      ir.Create<scf::IfOp>(mlir::TypeRange(), Ir::Of(condition), true, true);
  const Values results = ir.Fill(branch.thenBlock(), then);
  ir.Fill(branch.elseBlock(), otherwise);
  auto typed = ir.Create<scf::IfOp>(branch.thenYield().getOperandTypes(),
                                    Ir::Of(condition), false, false);
  typed.getThenRegion().takeBody(branch.getThenRegion());
  typed.getElseRegion().takeBody(branch.getElseRegion());
  branch.erase();
  return ir.Wrap(typed.getResults(), results);
}

void Emitter::If(Value condition, absl::FunctionRef<void()> then) {
  const Ir ir(*this);
  ir.Fill(
      ir.Create<scf::IfOp>(mlir::TypeRange(), Ir::Of(condition), true, false)
          .thenBlock(),
      [&] {
        then();
        return Values();
      });
}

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
  if (dot.sums == DotInstruction::Sums::kAlone)
    return sum + ir.Wrap(call(whole, {a, b}), Scalar::kI32);
  if (dot.sums != DotInstruction::Sums::kHalves)
    return ir.Wrap(call(whole, {whole, a, b}), sum.scalar());
  const mlir::Value halves = as(ir.Type(Scalar::kI16), whole);
  return ir.Wrap(as(ir.Type(Scalar::kI32),
                    ir.Create<arith::AddIOp>(halves, call(halves, {a, b}))),
                 Scalar::kI32);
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

Value Advance(Value pointer, Scalar element, const Term& count) {
  const Ir ir(pointer);
  mlir::LLVM::GEPArg index = 0;
  if (!count.is_number) {
    index = Ir::Of(count.value);
  } else if (const auto n = count.number.As<int64_t>(); n == 0) {
    return pointer;
  } else if (llvm::isInt<mlir::LLVM::kGEPConstantBitWidth>(n)) {
    index = mlir::LLVM::GEPArg(static_cast<int32_t>(n));
  } else {
    index = Ir::Of(pointer.emitter().Int(n));
  }
  return ir.Make<mlir::LLVM::GEPOp>(Scalar::kPointer, ir.Type(Scalar::kPointer),
                                    ir.Type(element), Ir::Of(pointer),
                                    llvm::ArrayRef(index));
}

Value Load(Value pointer, Scalar element, int lanes, bool invariant) {
  const Ir ir(pointer);
  return ir.Make<mlir::LLVM::LoadOp>(
      element, ir.Type(element, lanes), Ir::Of(pointer), ByteSize(element),
      /*isVolatile=*/false, /*isNonTemporal=*/false, invariant);
}

Value LoadWords(Value pointer, int lanes) {
  const Ir ir(pointer);
  return ir.Make<mlir::LLVM::LoadOp>(Scalar::kI32, ir.Type(Scalar::kI32, lanes),
                                     Ir::Of(pointer), /*alignment=*/1);
}

void Store(Value pointer, Value value) {
  // For AArch64, LLVM 21 loses one of three bytes that were cut from int64s.
  if (value.lanes() == 3 && ByteSize(value.scalar()) == 1) {
    for (int lane = 0; lane < 3; ++lane)
      Store(Advance(pointer, value.scalar(), lane), Extract(value, lane));
    return;
  }
  Ir(pointer).Create<mlir::LLVM::StoreOp>(Ir::Of(value), Ir::Of(pointer),
                                          ByteSize(value.scalar()));
}

void Stream(Value pointer, Value value) {
  if (!ControlsCaches(pointer.emitter())) return Store(pointer, value);
  constexpr int kAlignment = 16;
  const Ir ir(pointer);
  const Value address = ir.Make<mlir::LLVM::PtrToIntOp>(
      Scalar::kU64, ir.Type(Scalar::kU64), Ir::Of(pointer));
  pointer.emitter().If(
      Equal(address & (kAlignment - 1), 0),
      [&] {
        ir.Create<mlir::LLVM::StoreOp>(
            Ir::Of(value), Ir::Of(pointer), kAlignment,
            /*isVolatile=*/false, /*isNonTemporal=*/true);
        return Values();
      },
      [&] {
        Store(pointer, value);
        return Values();
      });
}

void Fence(Emitter& emitter) {
  if (!ControlsCaches(emitter)) return;
  Ir(emitter).Create<mlir::LLVM::FenceOp>(mlir::LLVM::AtomicOrdering::seq_cst);
}

void Prefetch(Value pointer) {
  if (!ControlsCaches(pointer.emitter())) return;
  Ir(pointer).Create<mlir::LLVM::Prefetch>(Ir::Of(pointer), /*rw=*/0U,
                                           /*hint=*/2U,
                                           /*cache=*/1U);
}

}  // namespace weldnn::codegen
