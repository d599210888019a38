#include "passes/pack/winograd.h"

#include <algorithm>
#include <array>

#include "base/dim.h"
#include "passes/common/hints.h"
#include "passes/schedule/cost_model.h"
#include "passes/schedule/tiling.h"

namespace weldnn::passes {
namespace {

// The side of the smallest picture that an open conv is tuned for. Only the
// traffic of its weights tells against Winograd on a smaller one, which is more
// likely a trial call's than the rule.
constexpr int64_t kLeastOpenSide = 7;

// Four times a sum of their products of numbers up to 255 fits in an int32.
constexpr int64_t kMostIntegerChannels = INT32_MAX / (4 * 9 * 255 * 255);

// The fixed shape that a conv's algorithm is chosen for.
Dims TunedShape(Dims shape) {
  for (int axis = 0; axis < 3; ++axis) {
    const int64_t least = axis == 0 ? 1 : kLeastOpenSide;
    shape[axis] = std::max(HintedCount(shape[axis]),
                           std::min(least, UpperBound(shape[axis])));
  }
  return shape;
}

double Cycles(const prim::Contraction& work, const Target& target) {
  const int64_t depth = work.depth.number();
  const int64_t columns = work.columns.number();
  const double memory = static_cast<double>(cost::kFloatBytes) * work.points *
                        depth * columns / target.weight_bytes_per_cycle;
  const double compute = ComputeCycles(work, target);
  const double products = std::max(compute, memory) +
                          cost::kUnhiddenFraction * std::min(compute, memory);
  if (work.points == 1) return products;
  return products + cost::kTransformCycles * work.points * Hint(work.lines) *
                        (depth + columns) / target.lanes;
}

}  // namespace

int ChooseWinogradTile(const prim::Graph& graph, prim::Node conv,
                       DataType direct, const Target& target) {
  auto& primitive = std::get<prim::Conv>(conv.primitive);
  const auto is_plain_3 = [](const prim::WindowAxis& axis) {
    return axis.phase_count() == 1 && axis.max_taps() == 3 &&
           axis.stride == 1 && axis.dilation == 1;
  };
  const auto& [factors, input] = graph[conv.operands[0]].type;
  const int64_t channels = input[3].number();
  const int64_t per_word = prim::PerWord(factors);
  if (per_word > 1 && channels > kMostIntegerChannels) return 0;
  if (primitive.groups > 1 ||
      !std::ranges::all_of(primitive.window, is_plain_3) ||
      channels < target.lanes * per_word || channels % per_word != 0 ||
      conv.shape()[3].number() % target.lanes != 0) {
    return 0;
  }
  conv.type.shape = TunedShape(conv.shape());
  int best = 0;
  double least =
      cost::kWinogradTimeFraction *
      Cycles(WithFactors(ContractionOf(graph, conv), {direct, direct}), target);
  for (int tile : {2, 4}) {
    if (per_word > 1 && tile > 2) break;
    primitive.winograd = tile;
    if (const double cycles = Cycles(ContractionOf(graph, conv), target);
        cycles < least) {
      least = cycles;
      best = tile;
    }
  }
  return best;
}

prim::Id TransformFilter(prim::Builder& b, prim::Id packed, int tile) {
  // A row for each interpolation point.
  using Matrix = std::vector<std::array<double, 3>>;
  const Matrix g =
      tile == 2
          ? Matrix{{1, 0, 0}, {0.5, 0.5, 0.5}, {0.5, -0.5, 0.5}, {0, 0, 1}}
          : Matrix{{1.0 / 4, 0, 0},
                   {-1.0 / 6, -1.0 / 6, -1.0 / 6},
                   {-1.0 / 6, 1.0 / 6, -1.0 / 6},
                   {1.0 / 24, 1.0 / 12, 1.0 / 6},
                   {1.0 / 24, -1.0 / 12, 1.0 / 6},
                   {0, 0, 1}};
  const DataType type = b.data_type(packed);
  const double gain = IsFloat(type) ? 1 : 4;
  // Both sides at once: the Kronecker product G ⊗ G, times the nine taps.
  std::vector<float> both;
  for (const auto& y : g) {
    for (const auto& x : g) {
      for (int tap = 0; tap < 9; ++tap)
        both.push_back(static_cast<float>(gain * y[tap / 3] * x[tap % 3]));
    }
  }
  const Dims& shape = b.shape(packed);
  const int64_t side = tile + 2;
  const prim::Id transform = b.Broadcast(
      b.Reshape(b.Table(both), {side * side, 9}), {shape[0], side * side, 9});
  const prim::Id points =
      b.MatMul(transform, b.Reshape(b.Cast(packed, DataType::kFloat32),
                                    {shape[0], 9, shape[3] * shape[4]}));
  return b.Reshape(b.Cast(points, type),
                   {shape[0], side, side, shape[3], shape[4]});
}

}  // namespace weldnn::passes
