// Emitter::Interleave, which reorders operations that are emitted already.

#include "codegen/backend/emitter.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"

namespace weldnn::codegen {
namespace {

using Chain = std::vector<mlir::Operation*>;  // The first is at the back.

// Moves the chains to the end of their block, a vector operation of each in
// turn. A chain may use values of earlier ones, and then waits for them.
void TakeTurns(std::vector<Chain> chains, mlir::Block& block) {
  llvm::DenseSet<mlir::Operation*> waiting;
  for (const Chain& chain : chains) waiting.insert(chain.begin(), chain.end());
  const auto is_ready = [&](mlir::Operation* op) {
    bool ready = true;
    op->walk([&](mlir::Operation* inner) {
      for (const mlir::Value operand : inner->getOperands())
        ready = ready && !waiting.contains(operand.getDefiningOp());
    });
    return ready;
  };
  while (!waiting.empty()) {
    for (Chain& chain : chains) {
      while (!chain.empty() && is_ready(chain.back())) {
        mlir::Operation* op = chain.back();
        chain.pop_back();
        waiting.erase(op);
        op->moveBefore(&block, block.end());
        if (op->getNumOperands() > 0 &&
            llvm::any_of(op->getResultTypes(), llvm::IsaPred<mlir::VectorType>))
          break;
      }
    }
  }
}

}  // namespace

void Emitter::Interleave(size_t count, absl::FunctionRef<void(size_t)> piece) {
  // More chains than this would not fit in the registers.
  const size_t width = target_.vector_registers / 4;
  mlir::Block& block = *builder_.getBlock();
  const size_t groups = (count + width - 1) / width;
  for (size_t group = 0; group < groups; ++group) {
    std::vector<Chain> chains;
    for (size_t i = count * group / groups; i < count * (group + 1) / groups;
         ++i) {
      const mlir::Operation* before = block.empty() ? nullptr : &block.back();
      piece(i);
      Chain& chain = chains.emplace_back();
      for (auto op = block.rbegin(); op != block.rend() && &*op != before; ++op)
        chain.push_back(&*op);
    }
    TakeTurns(std::move(chains), block);
  }
}

}  // namespace weldnn::codegen
