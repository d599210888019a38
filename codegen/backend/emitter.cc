// A function's structure: its types, constants, loops, branches and memory.
// arithmetic.cc has the rest of emitter.h.

#include "codegen/backend/emitter.h"

#include <algorithm>
#include <array>
#include <string>

#include "codegen/backend/ir.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/BuiltinOps.h"

namespace weldnn::codegen {

namespace arith = mlir::arith;
namespace scf = mlir::scf;

namespace {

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
