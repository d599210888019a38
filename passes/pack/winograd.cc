#include "passes/pack/winograd.h"

#include <algorithm>
#include <vector>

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

// Along one axis it saves half the products, which with fewer the transforms
// cost.
constexpr int64_t kLeastChannelsForOneAxis = 32;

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
  const auto groups = static_cast<double>(work.groups);
  const double memory = groups * cost::kFloatBytes * work.points * depth *
                        columns / target.weight_bytes_per_cycle;
  const double compute = ComputeCycles(work, target);
  const double products = std::max(compute, memory) +
                          cost::kUnhiddenFraction * std::min(compute, memory);
  if (work.points == 1) return products;
  return products + groups * cost::kTransformCycles * work.points *
                        Hint(work.lines) * (depth + columns) / target.lanes;
}

}  // namespace

int ChooseWinogradTile(const prim::Graph& graph, prim::Node conv,
                       DataType direct, const Target& target) {
  auto& primitive = std::get<prim::Conv>(conv.primitive);
  const auto count_plain = [&](int64_t taps) {
    return std::ranges::count_if(
        primitive.window, [&](const prim::WindowAxis& axis) {
          return axis.phase_count() == 1 && axis.max_taps() == taps &&
                 axis.stride == 1 && (taps == 1 || axis.dilation == 1);
        });
  };
  const auto& [factors, input] = graph[conv.operands[0]].type;
  const int64_t channels = input[3].number() / primitive.groups;
  const int64_t per_word = prim::PerWord(factors);
  if (per_word > 1 && (channels > kMostIntegerChannels ||
                       primitive.groups > 1 || count_plain(3) < 2))
    return 0;
  if (count_plain(3) == 1 && channels < kLeastChannelsForOneAxis) return 0;
  if (count_plain(3) == 0 || count_plain(3) + count_plain(1) < 2 ||
      channels < target.lanes * per_word || channels % per_word != 0 ||
      conv.shape()[3].number() / primitive.groups % target.lanes != 0) {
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
  using Matrix = std::vector<std::vector<double>>;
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
  const Dims& shape = b.shape(packed);
  const Matrix down = shape[1] == 1 ? Matrix{{1}} : g;
  const Matrix across = shape[2] == 1 ? Matrix{{1}} : g;
  // Both sides at once: their Kronecker product, times the taps.
  std::vector<float> both;
  for (const auto& y : down) {
    for (const auto& x : across) {
      for (size_t tap = 0; tap < y.size() * x.size(); ++tap)
        both.push_back(
            static_cast<float>(gain * y[tap / x.size()] * x[tap % x.size()]));
    }
  }
  const Dim taps = shape[1] * shape[2];
  const Dim count = down.size() * across.size();
  const prim::Id transform = b.Broadcast(
      b.Reshape(b.Table(both), {count, taps}), {shape[0], count, taps});
  const prim::Id points =
      b.MatMul(transform, b.Reshape(b.Cast(packed, DataType::kFloat32),
                                    {shape[0], taps, shape[3] * shape[4]}));
  return b.Reshape(b.Cast(points, type),
                   {shape[0], down.size(), across.size(), shape[3], shape[4]});
}

}  // namespace weldnn::passes
