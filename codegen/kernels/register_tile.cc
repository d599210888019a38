#include "codegen/kernels/register_tile.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/arithmetic.h"

namespace weldnn::codegen {
namespace {

using Sums = DotInstruction::Sums;

// Four steps hide the loop's own instructions. In WebAssembly, LLVM would nest
// each sum's steps into one expression, and the operands of all four would not
// fit in the registers. Engines unroll short loops for themselves. Nor would
// they where it regroups additions of integers.
int64_t StepsPerTurn(const Target& target, const DotInstruction* dot) {
  const bool adds_integers = dot != nullptr && dot->sums != Sums::kAdded;
  return adds_integers || target.instructions.architecture == kWasm ? 1 : 4;
}

// The steps of one tile.
class Stepper {
 public:
  Stepper(const RegisterTile& tile, const RegisterTile::Operands& operands,
          const Target& target)
      : tile_(tile),
        operands_(operands),
        target_(target),
        dot_(tile.factors.DotOn(target)) {}

  Values Steps(const Index& first, int64_t count, Values sums) const {
    operands_.prefetch(first, count);
    for (int64_t k = 0; k < count; ++k) {
      const Values vectors = Vectors(first + k);
      for (int row = 0; row < tile_.rows; ++row)
        AddRow(row, first + k, vectors, sums);
    }
    return sums;
  }

  // Null unless two rows can take two steps in one instruction.
  const DotInstruction* Square() const {
    const bool fits =
        tile_.rows > 1 && tile_.columns.back().lanes() == target_.lanes;
    return fits ? target_.FindDot(tile_.factors.input, tile_.factors.weights,
                                  /*square=*/true)
                : nullptr;
  }

  // Between the sums of each two rows and squares of them, either way.
  Values SwapCorners(Values sums) const {
    const size_t width = tile_.columns.size();
    for (int row = 0; row + 1 < tile_.rows; row += 2) {
      for (size_t i = row * width; i < (row + 1) * width; ++i) {
        const Value upper = std::exchange(
            sums[i], Shuffle(sums[i], sums[i + width], {0, 1, 4, 5}));
        sums[i + width] = Shuffle(upper, sums[i + width], {2, 3, 6, 7});
      }
    }
    return sums;
  }

  // As Steps, for an even `count`, on sums in squares.
  Values SquareSteps(const Index& first, int64_t count, Values sums) const {
    operands_.prefetch(first, count);
    const size_t width = tile_.columns.size();
    for (int64_t k = 0; k < count; k += 2) {
      const std::array<Values, 2> vectors = {Vectors(first + k),
                                             Vectors(first + k + 1)};
      Values pairs(2 * width);  // Of columns, as the squares lie.
      for (size_t v = 0; v < width; ++v) {
        pairs[v] = Shuffle(vectors[0][v], vectors[1][v], {0, 4, 1, 5});
        pairs[width + v] = Shuffle(vectors[0][v], vectors[1][v], {2, 6, 3, 7});
      }
      const Index both = first + k + Index::Lanes(2);
      int row = 0;
      for (; row + 1 < tile_.rows; row += 2) {
        const Value upper = operands_.scalar(row, both);
        const Value rows =
            Shuffle(upper, operands_.scalar(row + 1, both), {0, 1, 2, 3});
        for (size_t i = 0; i < pairs.size(); ++i)
          sums[row * width + i] =
              Dot(*Square(), rows, pairs[i], sums[row * width + i]);
      }
      for (int step = 0; row < tile_.rows && step < 2; ++step)
        AddRow(row, first + k + step, vectors[step], sums);
    }
    return sums;
  }

 private:
  Values Vectors(const Index& k) const {
    Values vectors;
    for (const Index& column : tile_.columns)
      vectors.push_back(operands_.vector(k, column));
    return vectors;
  }

  void AddRow(int row, const Index& k, const Values& vectors,
              Values& sums) const {
    const Value scalar = operands_.scalar(row, k);
    auto sum = sums.begin() + row * std::ssize(vectors);
    for (const Value vector : vectors) {
      *sum = AddProduct(scalar, vector, *sum);
      ++sum;
    }
  }

  Value AddProduct(Value scalar, Value vector, Value sum) const {
    if (dot_ == nullptr) return Fma(scalar, vector, sum);
    return dot_->first == tile_.factors.input ? Dot(*dot_, scalar, vector, sum)
                                              : Dot(*dot_, vector, scalar, sum);
  }

  const RegisterTile& tile_;
  const RegisterTile::Operands& operands_;
  const Target& target_;
  const DotInstruction* const dot_;
};

}  // namespace

Values RegisterTile::Zeros(Emitter& emitter) const {
  Values zeros;
  for (int row = 0; row < rows; ++row) {
    for (const Index& column : columns)
      zeros.push_back(
          emitter.Constant(IsFloat(factors.input) ? Scalar::kF32 : Scalar::kI32,
                           0, column.lanes()));
  }
  return zeros;
}

Values RegisterTile::Accumulate(Indexer& indexer, Values sums, const Dim& depth,
                                const Operands& operands) const {
  const Target& target = sums[0].emitter().target();
  const Stepper stepper(*this, operands, target);
  const int64_t turn =
      unroll.value_or(StepsPerTurn(target, factors.DotOn(target)));
  const bool squares = stepper.Square() != nullptr && turn % 2 == 0;
  if (squares) sums = stepper.SwapCorners(sums);
  sums = indexer.For(0, FloorDiv(depth, turn), sums,
                     [&](const Index& i, const Values& running) {
                       return squares
                                  ? stepper.SquareSteps(i * turn, turn, running)
                                  : stepper.Steps(i * turn, turn, running);
                     });
  if (squares) sums = stepper.SwapCorners(sums);
  const Dim rest = Mod(depth, turn);
  if (rest.is_number())
    return rest == 0 ? sums : stepper.Steps(depth - rest, rest.number(), sums);
  return indexer.For(depth - rest, depth, sums,
                     [&](const Index& k, const Values& running) {
                       return stepper.Steps(k, 1, running);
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
