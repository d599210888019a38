// The bridge between the vocabulary of emitter.h and MLIR.

#ifndef WELDNN_CODEGEN_BACKEND_IR_H_
#define WELDNN_CODEGEN_BACKEND_IR_H_

#include <utility>

#include "codegen/backend/emitter.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Builders.h"

namespace weldnn::codegen {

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
    Create<mlir::scf::YieldOp>(Of(results));
    emitter.open_scopes_.pop_back();
    return results;
  }

  Emitter& emitter;
  mlir::OpBuilder& builder;
};

}  // namespace weldnn::codegen

#endif  // WELDNN_CODEGEN_BACKEND_IR_H_
