#include "codegen/backend/lowering.h"

#include "llvm/IR/Module.h"
#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/UBToLLVM/UBToLLVM.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVM.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "mlir/Transforms/DialectConversion.h"

namespace weldnn::codegen {
namespace {

// Loading the dialects and their patterns takes longer than lowering a small
// kernel does, so each thread keeps one of these for a while.
class Lowering {
 public:
  static Lowering& ForThisThread() {
    // A context never frees its constants, so it must not live for ever.
    constexpr int kKernelsPerContext = 256;
    thread_local std::unique_ptr<Lowering> lowering;
    if (!lowering || ++lowering->kernels_ == kKernelsPerContext)
      lowering = std::make_unique<Lowering>();
    return *lowering;
  }

  Lowering() {
    context_.loadDialect<mlir::arith::ArithDialect,
                         mlir::cf::ControlFlowDialect, mlir::LLVM::LLVMDialect,
                         mlir::math::MathDialect, mlir::scf::SCFDialect,
                         mlir::ub::UBDialect, mlir::vector::VectorDialect>();
    mlir::registerBuiltinDialectTranslation(context_);
    mlir::registerLLVMDialectTranslation(context_);
    context_.getDiagEngine().registerHandler(
        [this](mlir::Diagnostic& diagnostic) { error_ = diagnostic.str(); });

    types_ = std::make_unique<mlir::LLVMTypeConverter>(&context_);
    mlir::RewritePatternSet patterns(&context_);
    mlir::populateSCFToControlFlowConversionPatterns(patterns);
    mlir::cf::populateControlFlowToLLVMConversionPatterns(*types_, patterns);
    mlir::arith::populateArithToLLVMConversionPatterns(*types_, patterns);
    mlir::populateMathToLLVMConversionPatterns(*types_, patterns);
    mlir::populateVectorToLLVMConversionPatterns(*types_, patterns);
    mlir::ub::populateUBToLLVMConversionPatterns(*types_, patterns);
    patterns_ = std::move(patterns);
  }

  mlir::OwningOpRef<mlir::ModuleOp> Build(KernelBody body,
                                          const Target& target) {
    mlir::OpBuilder builder(&context_);
    const mlir::Location nowhere = builder.getUnknownLoc();
    mlir::OwningOpRef<mlir::ModuleOp> module = mlir::ModuleOp::create(nowhere);
    builder.setInsertionPointToStart(module->getBody());
    const mlir::Type pointer = mlir::LLVM::LLVMPointerType::get(&context_);
    const mlir::Type count = builder.getI64Type();
    const auto signature = mlir::LLVM::LLVMFunctionType::get(
        mlir::LLVM::LLVMVoidType::get(&context_),
        {pointer, pointer, count, count});
    auto function = builder.create<mlir::LLVM::LLVMFuncOp>(
        nowhere, kKernelSymbol, signature);
    builder.setInsertionPointToStart(function.addEntryBlock(builder));
    Emitter emitter(builder, target);
    body(emitter);
    builder.create<mlir::LLVM::ReturnOp>(nowhere, mlir::ValueRange());
    return module;
  }

  absl::StatusOr<std::unique_ptr<llvm::Module>> Lower(
      mlir::ModuleOp module, llvm::LLVMContext& context) {
    mlir::LLVMConversionTarget goal(context_);
    goal.addLegalOp<mlir::ModuleOp>();
    if (mlir::succeeded(mlir::applyFullConversion(module, goal, patterns_))) {
      if (auto lowered = mlir::translateModuleToLLVMIR(module, context))
        return lowered;
    }
    return absl::InternalError("could not lower a kernel: " + error_);
  }

 private:
  mlir::MLIRContext context_{mlir::MLIRContext::Threading::DISABLED};
  std::unique_ptr<mlir::LLVMTypeConverter> types_;
  mlir::FrozenRewritePatternSet patterns_;
  std::string error_;
  int kernels_ = 0;
};

}  // namespace

std::string PrintMlir(KernelBody body, const Target& target) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  Lowering::ForThisThread().Build(body, target)->print(stream);
  return text;
}

absl::StatusOr<std::unique_ptr<llvm::Module>> LowerToLlvm(
    KernelBody body, const Target& target, llvm::LLVMContext& context) {
  Lowering& lowering = Lowering::ForThisThread();
  return lowering.Lower(*lowering.Build(body, target), context);
}

}  // namespace weldnn::codegen
