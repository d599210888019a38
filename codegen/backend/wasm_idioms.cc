#include "codegen/backend/wasm_idioms.h"

#include <algorithm>
#include <vector>

#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsWebAssembly.h"
#include "runtime/wasm/module.h"

namespace weldnn::codegen {
namespace {

struct Access {
  llvm::Instruction* instruction;
  int64_t offset;
};

void FoldOffsets(llvm::BasicBlock& block) {
  llvm::MapVector<llvm::Value*, std::vector<Access>> by_base;
  for (llvm::Instruction& instruction : block) {
    llvm::Value* address = llvm::getLoadStorePointerOperand(&instruction);
    if (address == nullptr) continue;
    llvm::APInt offset(/*numBits=*/32, 0);
    llvm::Value* base = address->stripAndAccumulateConstantOffsets(
        block.getDataLayout(), offset, /*AllowNonInbounds=*/true);
    by_base[base].push_back({&instruction, offset.getSExtValue()});
  }
  for (const auto& [base, accesses] : by_base) {
    const int64_t least =
        std::ranges::min(accesses, {}, &Access::offset).offset;
    const int64_t shift = least < 0 || least > wasm::kLowestAddress ? least : 0;
    llvm::IRBuilder<> builder(accesses.front().instruction);
    const auto advance = [&](llvm::Value* pointer, int64_t bytes, bool fits) {
      return builder.CreatePtrAdd(pointer, builder.getInt32(bytes), "",
                                  fits ? llvm::GEPNoWrapFlags::noUnsignedWrap()
                                       : llvm::GEPNoWrapFlags::none());
    };
    // Strength reduction would build each address anew, without the mark. It
    // does not look through a freeze.
    llvm::Value* anchor = builder.CreateFreeze(advance(base, shift, false));
    for (const auto& [instruction, offset] : accesses) {
      instruction->setOperand(llvm::isa<llvm::StoreInst>(instruction) ? 1 : 0,
                              advance(anchor, offset - shift,
                                      offset - shift <= wasm::kLowestAddress));
    }
  }
}

// The instruction takes only whole vectors. Narrower ones are widened for it,
// so that a result does not depend on whether it lies in a tail.
llvm::Value* RelaxedMultiplyAdd(llvm::IntrinsicInst& call) {
  constexpr int kLanes = 4;
  llvm::IRBuilder<> builder(&call);
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(call.getType());
  const auto resize = [&](llvm::Value* value, unsigned lanes) {
    const unsigned used = std::min(lanes, vector->getNumElements());
    return builder.CreateShuffleVector(
        value, llvm::createSequentialMask(0, used, lanes - used));
  };
  std::vector<llvm::Value*> operands;
  for (llvm::Value* operand : call.args()) {
    operands.push_back(vector == nullptr
                           ? builder.CreateVectorSplat(kLanes, operand)
                           : resize(operand, kLanes));
  }
  llvm::Value* result = builder.CreateIntrinsic(
      llvm::Intrinsic::wasm_relaxed_madd, {operands[0]->getType()}, operands);
  return vector == nullptr ? builder.CreateExtractElement(result, uint64_t{0})
                           : resize(result, vector->getNumElements());
}

// The sums of each two neighbours' products. The first factors have signs.
llvm::Value* SpellByteDot(llvm::IntrinsicInst& call) {
  llvm::IRBuilder<> b(&call);
  llvm::Value* x = b.CreateBitCast(call.getArgOperand(0), call.getType());
  llvm::Value* w = b.CreateBitCast(call.getArgOperand(1), call.getType());
  llvm::Value* even = b.CreateAShr(b.CreateShl(x, 8), 8);
  even = b.CreateMul(even, b.CreateAnd(w, 0xff));
  llvm::Value* odd = b.CreateAShr(x, 8);
  return b.CreateAdd(even, b.CreateMul(odd, b.CreateLShr(w, 8)));
}

// Null if the call stays.
llvm::Value* Respell(llvm::IntrinsicInst& call, bool relaxed_simd) {
  const llvm::Intrinsic::ID id = call.getIntrinsicID();
  if (id == llvm::Intrinsic::fmuladd) return RelaxedMultiplyAdd(call);
  if (id == llvm::Intrinsic::wasm_relaxed_dot_i8x16_i7x16_signed &&
      !relaxed_simd)
    return SpellByteDot(call);
  return nullptr;
}

}  // namespace

void UseWasmIdioms(llvm::Function& function, bool relaxed_simd) {
  for (llvm::BasicBlock& block : function) {
    FoldOffsets(block);
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(block)) {
      auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
      llvm::Value* other =
          call != nullptr ? Respell(*call, relaxed_simd) : nullptr;
      if (other == nullptr) continue;
      call->replaceAllUsesWith(other);
      call->eraseFromParent();
    }
  }
}

}  // namespace weldnn::codegen
