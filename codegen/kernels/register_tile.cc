#include "codegen/kernels/register_tile.h"

#include <algorithm>

#include "base/arithmetic.h"

namespace weldnn::codegen {
namespace {

// Four steps hide the loop's own instructions. In WebAssembly, LLVM would nest
// each sum's steps into one expression, and the operands of all four would not
// fit in the registers. Engines unroll short loops for themselves. Nor would
// they where it regroups additions of integers.
int64_t StepsPerTurn(const Target& target, int64_t per_word) {
  const DotInstruction* dot = target.FindDot(per_word);
  const bool adds_integers = dot != nullptr && !dot->accumulates;
  return adds_integers || target.instructions.architecture == kWasm ? 1 : 4;
}

}  // namespace

Values RegisterTile::Zeros(Emitter& emitter) const {
  Values zeros;
  for (int row = 0; row < rows; ++row) {
    for (const Index& column : columns)
      zeros.push_back(emitter.Constant(
          per_word > 1 ? Scalar::kI32 : Scalar::kF32, 0, column.lanes()));
  }
  return zeros;
}

Values RegisterTile::Accumulate(Indexer& indexer, Values sums, const Dim& depth,
                                const Operands& operands) const {
  const auto steps = [&](const Index& first, int64_t count, Values running) {
    operands.prefetch(first, count);
    for (int64_t k = 0; k < count; ++k) {
      Values vectors;
      for (const Index& column : columns)
        vectors.push_back(operands.vector(first + k, column));
      auto sum = running.begin();
      for (int row = 0; row < rows; ++row) {
        const Value scalar = operands.scalar(row, first + k);
        for (const Value vector : vectors) {
          *sum = per_word > 1 ? Dot(per_word, scalar, vector, *sum)
                              : Fma(scalar, vector, *sum);
          ++sum;
        }
      }
    }
    return running;
  };
  const int64_t turn =
      unroll.value_or(StepsPerTurn(sums[0].emitter().target(), per_word));
  sums = indexer.For(0, FloorDiv(depth, turn), sums,
                     [&](const Index& i, const Values& running) {
                       return steps(i * turn, turn, running);
                     });
  const Dim rest = Mod(depth, turn);
  if (rest.is_number())
    return rest == 0 ? sums : steps(depth - rest, rest.number(), sums);
  return indexer.For(depth - rest, depth, sums,
                     [&](const Index& k, const Values& running) {
                       return steps(k, 1, running);
                     });
}

void WeightPrefetch::Emit(Memory& weights, const Index& start,
                          const Index& pass, const Index& k,
                          int64_t count) const {
  // A call with fewer passes than this leaves a part to the hardware.
  const int64_t fewest = passes.is_number()
                             ? passes.number()
                             : std::clamp<int64_t>(Hint(passes) / 4, 2, 4);
  const int64_t most_per_step = CeilDiv(panel, fewest);
  const Dim per_step = Min(CeilDiv(panel, passes), most_per_step);
  const Index next = distance + (pass * depth + k) * per_step;
  for (int64_t offset = 0; offset < count * most_per_step; offset += kLine)
    weights.Prefetch(start + (next + offset) * per_word);
}

}  // namespace weldnn::codegen
