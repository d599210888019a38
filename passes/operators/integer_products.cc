#include "passes/operators/integer_products.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "passes/operators/replacement.h"

namespace weldnn::passes {
namespace {

using enum Op;
using Ints = std::vector<int64_t>;

// So many products of numbers up to 255 fit in an int32.
constexpr int64_t kMaxDepth = 1 << 15;
// Bounds the recursion.
constexpr int kMaxMoves = 4;

// A tensor that is dequantized, and maybe moved about afterwards.
struct Factor {
  std::vector<Match> moves;  // In the order that they are made in.
  Match dequantized;
  // The axis, after the moves, along which the scales differ, if they do.
  std::optional<int64_t> axis;
};

// Where `move` takes an axis of its operand, unless it cuts or merges it.
std::optional<int64_t> AxisAfter(Match move, int64_t axis) {
  const Dims& from = move[0].shape();
  const Dims& to = move.shape();
  if (move.Of(kTranspose)) {
    const Ints& order = move.options().Ints("permutation");
    return std::ranges::find(order, axis) - order.begin();
  }
  if (move.Of(kSlice))
    return to[axis] == from[axis] ? std::optional(axis) : std::nullopt;
  for (int64_t i = 0; i < std::ssize(to); ++i) {
    if (to[i] == from[axis] && StridesOf(to)[i] == StridesOf(from)[axis])
      return i;
  }
  return std::nullopt;
}

std::optional<Factor> FindFactor(Match x) {
  Factor factor;
  for (; x.Of(kTranspose) || x.Of(kReshape) || x.Of(kSlice); x = x[0]) {
    if (factor.moves.size() == kMaxMoves) return std::nullopt;
    factor.moves.insert(factor.moves.begin(), x);
  }
  factor.dequantized = x.Of(kDequantizeLinear);
  if (!factor.dequantized || x.type().data_type != DataType::kFloat32 ||
      BitWidth(x[0].type().data_type) != 8)
    return std::nullopt;
  for (int64_t axis = 0; axis < x.type().rank(); ++axis) {
    const Dim& scales = x[1].shape()[axis];
    if (scales == 1) continue;
    if (factor.axis || scales != x.shape()[axis]) return std::nullopt;
    factor.axis = axis;
  }
  for (const Match& move : factor.moves) {
    if (!factor.axis) break;
    factor.axis = AxisAfter(move, *factor.axis);
    if (!factor.axis) return std::nullopt;
  }
  return factor;
}

// Less its zero point, but not scaled.
ValueId Centered(const Factor& factor, DataType type, Replacement& r) {
  const Match& source = factor.dequantized;
  ValueId x = r.Cast(source[0].id(), type);
  if (!source[2].Holds(0)) x = r.Add(kSub, {x, r.Cast(source[2].id(), type)});
  for (const Match& move : factor.moves)
    x = r.Repeat(move.op(), {x}, move.options());
  return x;
}

// The operands of a product whose weights have its outputs along `axis`.
struct Factors {
  static std::optional<Factors> Of(Match y, int64_t axis, const Dim& depth) {
    const std::optional<Factor> input = FindFactor(y[0]);
    const std::optional<Factor> weights = FindFactor(y[1]);
    if (!input || input->axis || !weights ||
        weights->axis.value_or(axis) != axis ||
        !weights->dequantized[0].IsConstant() || !IsAtMost(depth, kMaxDepth))
      return std::nullopt;
    return Factors{*input, *weights};
  }

  ValueId InputScale(Replacement& r) const {
    return r.Reshape(input.dequantized[1].id(), {});
  }

  // The outputs lie ahead of `unit_axes` more axes of the sums.
  ValueId Scaled(ValueId sums, size_t unit_axes, Replacement& r) const {
    Dims shape(1 + unit_axes, 1);
    shape[0] = weights.dequantized[1].type().element_count();
    const ValueId scale = r.Add(
        kMul, {r.Reshape(weights.dequantized[1].id(), shape), InputScale(r)});
    return r.Add(kMul, {r.Cast(sums, DataType::kFloat32), scale});
  }

  Factor input;
  Factor weights;
};

ValueId Conv(Match y, Replacement& r) {
  if (!y.Of(kConv2d) || !y[1].type().is_fixed()) return kNoValue;
  const std::string& layout = y.options().String("filterLayout");
  const auto axis = static_cast<int64_t>(layout.find('o'));
  const Dim outputs = y[1].shape()[axis];
  const std::optional<Factors> factors =
      Factors::Of(y, axis, FloorDiv(y[1].type().element_count(), outputs));
  if (!factors) return kNoValue;
  // With one channel to a group there is nothing to pair. Floats are quicker.
  if (y[1].shape()[layout.find('i')] == 1) {
    std::vector<ValueId> operands = {
        Centered(factors->input, DataType::kFloat32, r),
        r.Add(kMul, {y[1].id(), factors->InputScale(r)})};
    if (y[2]) operands.push_back(y[2].id());
    return r.Repeat(kConv2d, operands, y.options());
  }
  const ValueId sums =
      r.Repeat(kConv2d,
               {Centered(factors->input, DataType::kInt16, r),
                Centered(factors->weights, DataType::kInt16, r)},
               y.options());
  const bool has_planes = y.options().String("inputLayout") == "nchw";
  const ValueId scaled = factors->Scaled(sums, has_planes ? 2 : 0, r);
  if (!y[2]) return scaled;
  const Dims shape = has_planes ? Dims{outputs, 1, 1} : Dims{outputs};
  return r.Add(kAdd, {scaled, r.Reshape(y[2].id(), shape)});
}

ValueId Matmul(Match y, Replacement& r) {
  if (!y.Of(kMatmul)) return kNoValue;
  const std::optional<Factors> factors =
      Factors::Of(y, y[1].type().rank() - 1, y[1].shape().end()[-2]);
  if (!factors) return kNoValue;
  return factors->Scaled(
      r.Repeat(kMatmul, {Centered(factors->input, DataType::kInt16, r),
                         Centered(factors->weights, DataType::kInt16, r)}),
      0, r);
}

ValueId Gemm(Match y, Replacement& r) {
  if (!y.Of(kGemm)) return kNoValue;
  const Attributes& options = y.options();
  const int64_t axis = options.Bool("bTranspose") ? 0 : 1;
  const std::optional<Factors> factors =
      Factors::Of(y, axis, y[1].shape()[1 - axis]);
  if (!factors) return kNoValue;
  const auto matrix = [&](const Factor& factor, std::string_view option) {
    const ValueId x = Centered(factor, DataType::kInt16, r);
    return options.Bool(option) ? r.Add(kTranspose, {x}) : x;
  };
  const auto times = [&](ValueId x, std::string_view option) {
    if (options.Float(option) == 1) return x;
    return r.Add(kLinear, {x}, {{"alpha", options.Scalar(option)}});
  };
  const ValueId sums =
      r.Repeat(kMatmul, {matrix(factors->input, "aTranspose"),
                         matrix(factors->weights, "bTranspose")});
  const ValueId product = times(factors->Scaled(sums, 0, r), "alpha");
  return y[2] ? r.Repeat(kAdd, {product, times(y[2].id(), "beta")}) : product;
}

}  // namespace

Graph FindIntegerProducts(Graph graph) {
  return ReplacePatterns(std::move(graph), {Conv, Matmul, Gemm});
}

}  // namespace weldnn::passes
