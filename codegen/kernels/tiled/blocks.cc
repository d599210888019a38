#include "codegen/kernels/tiled/blocks.h"

#include <algorithm>
#include <numeric>

#include "graph/prim/contraction.h"

namespace weldnn::codegen::tiled {
namespace {

using prim::MatMul;

// So many sums of two products of 4 bits with 8 fit in an int16.
constexpr int64_t kMostSteps = 8;

class BlockEmitter {
 public:
  BlockEmitter(Evaluator& evaluator, const RegisterTile& tile,
               const BlockOperands& operands)
      : evaluator_(evaluator),
        indexer_(evaluator.indexer()),
        node_(evaluator.graph()[AnchorOf(evaluator.graph())]),
        blocks_(node_.As<MatMul>()->blocks),
        tile_(tile),
        operands_(operands),
        steps_(blocks_.length / tile.factors.per_word()),
        word_steps_(BitWidth(tile.factors.input) / blocks_.bits) {
    // In a longer turn LLVM finishes one sum after another, and so spills the
    // weights that the rows share.
    tile_.unroll = tile.rows > 1 ? std::max<int64_t>(word_steps_, 2)
                                 : std::gcd(steps_, kMostSteps);
  }

  Values Emit() {
    const Dim blocks =
        FloorDiv(ContractionOf(evaluator_.graph(), node_).depth, steps_);
    const RegisterTile floats{tile_.rows, tile_.columns};
    return indexer_.For(0, blocks, floats.Zeros(evaluator_.emitter()),
                        [&](const Index& block, const Values& totals) {
                          return AddBlock(block, totals);
                        });
  }

 private:
  Values AddBlock(const Index& block, Values totals) {
    const Values sums = Sums(block);
    const Index k = block * blocks_.length;
    for (size_t i = 0; i < totals.size(); ++i) {
      const Index& row = operands_.rows[i / tile_.columns.size()];
      const Position column = {operands_.panel, k,
                               tile_.columns[i % tile_.columns.size()]};
      const Value zero = At(MatMul::kZeros, column);
      const Value centered = Fma(-zero, At(MatMul::kRowSums, {row, block}),
                                 Convert(sums[i], Scalar::kF32));
      const Value scale = At(MatMul::kScales, column);
      totals[i] =
          Fma(centered, scale * At(MatMul::kRowScales, {row, k}), totals[i]);
    }
    return totals;
  }

  Value At(MatMul::Operand operand, const Position& position) {
    return evaluator_.Evaluate(node_.operands[operand], position);
  }

  // One field of each way of a word is what a step multiplies.
  Value Weights(const Index& first, const Index& k, const Index& column) {
    const auto [word, step] = indexer_.DivMod(k, word_steps_);
    const Value words =
        At(MatMul::kWords, {operands_.panel, first + word, column});
    const int64_t width = BitWidth(tile_.factors.input);
    const int64_t lowest_bits = UINT32_MAX / ((int64_t{1} << width) - 1);
    return BitCast((words >> (step.AsConstant().value() * blocks_.bits)) &
                       (lowest_bits * ((1 << blocks_.bits) - 1)),
                   Scalar::kI32);
  }

  // Adds `count` steps, from the depth's word of weights `word` on.
  Values AddSteps(const Index& word, int64_t count, const Values& sums) {
    return tile_.Accumulate(
        indexer_, sums, count,
        {[&](int row, const Index& k) {
           return operands_.input(row, word * word_steps_ + k);
         },
         [&](const Index& k, const Index& column) {
           return Weights(word, k, column);
         },
         [&](const Index& k, int64_t steps) {
           operands_.prefetch(word + indexer_.Div(k, word_steps_),
                              steps / word_steps_);
         }});
  }

  Values Sums(const Index& block) {
    Emitter& emitter = evaluator_.emitter();
    const Index first = block * (steps_ / word_steps_);
    const Values zeros = tile_.Zeros(emitter);
    if (tile_.factors.DotOn(emitter.target())->sums !=
        DotInstruction::Sums::kHalves)
      return AddSteps(first, steps_, zeros);
    const int64_t run = std::gcd(steps_, kMostSteps);
    return indexer_.For(
        0, steps_ / run, zeros, [&](const Index& i, Values sums) {
          const Values halves =
              AddSteps(first + i * (run / word_steps_), run, zeros);
          for (size_t v = 0; v < sums.size(); ++v)
            sums[v] = AddHalves(halves[v], sums[v]);
          return sums;
        });
  }

  Evaluator& evaluator_;
  Indexer& indexer_;
  const prim::Node& node_;
  const MatMul::Blocks& blocks_;
  RegisterTile tile_;
  const BlockOperands& operands_;
  const int64_t steps_;       // In a block.
  const int64_t word_steps_;  // In a word of weights.
};

}  // namespace

Values MultiplyBlocks(Evaluator& evaluator, const RegisterTile& tile,
                      const BlockOperands& operands) {
  return BlockEmitter(evaluator, tile, operands).Emit();
}

}  // namespace weldnn::codegen::tiled
