#include "passes/operators/integer_products.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <variant>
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

bool IsMove(Match x) {
  return x.Of(kTranspose) || x.Of(kReshape) || x.Of(kSlice);
}

// Whether it is widened from short integers, in any spelling.
bool IsQuantized(Match x) {
  for (int depth = 0; depth < 2 * kMaxMoves; ++depth, x = x[0]) {
    if (x.Of(kDequantizeLinear)) return true;
    if (x.Of(kCast) && BitWidth(x[0].type().data_type) == 8)
      return x[0].IsConstant() || x[0][0].Of(kRoundEven);
    if (!IsMove(x) && !x.Of(kMul) && !x.Of(kSub) && !x.Of(kCast)) break;
  }
  return false;
}

// Either that, or why there is none.
template <typename T>
using Found = std::variant<T, std::string_view>;

constexpr std::string_view kOtherScales =
    "its scales differ along the depth, or between the rows of its input";

// `x` is quantized.
Found<Factor> FindFactor(Match x) {
  Factor factor;
  for (; IsMove(x) && factor.moves.size() < kMaxMoves; x = x[0])
    factor.moves.insert(factor.moves.begin(), x);
  factor.dequantized = x.Of(kDequantizeLinear);
  if (!factor.dequantized) return kOtherScales;
  if (x.type().data_type != DataType::kFloat32)
    return "its scales are not float32";
  if (BitWidth(x[0].type().data_type) != 8)
    return "its numbers do not have 8 bits";
  for (int64_t axis = 0; axis < x.type().rank(); ++axis) {
    const Dim& scales = x[1].shape()[axis];
    if (scales == 1) continue;
    if (factor.axis || scales != x.shape()[axis]) return kOtherScales;
    factor.axis = axis;
  }
  for (const Match& move : factor.moves) {
    if (!factor.axis) break;
    factor.axis = AxisAfter(move, *factor.axis);
    if (!factor.axis) return kOtherScales;
  }
  return factor;
}

// Training that is aware of quantization leaves the weights as floats.
bool IsKnown(Match x) {
  return x.IsConstant() || (x.Of(kQuantizeLinear) && x[0].IsConstant() &&
                            x[1].IsConstant() && x[2].IsConstant());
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
  static Found<Factors> Of(Match y, int64_t axis, const Dim& depth) {
    if (!IsQuantized(y[0])) return "its input is not quantized";
    if (!IsQuantized(y[1])) return "its weights are not quantized";
    const Found<Factor> sides[] = {FindFactor(y[0]), FindFactor(y[1])};
    for (const Found<Factor>& side : sides) {
      if (const auto* reason = std::get_if<std::string_view>(&side))
        return *reason;
    }
    Factors factors = {std::get<Factor>(sides[0]), std::get<Factor>(sides[1])};
    if (!IsKnown(factors.weights.dequantized[0]) || !y[1].type().is_fixed())
      return "its second factor is no constant";
    if (factors.input.axis || factors.weights.axis.value_or(axis) != axis)
      return kOtherScales;
    if (!IsAtMost(depth, kMaxDepth)) return "a sum might not fit in an int32";
    return factors;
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

Found<Factors> FactorsOf(Match y) {
  if (y.Of(kConvTranspose2d)) return "it is a transposed convolution";
  const Dims& weights = y[1].shape();
  int64_t axis = std::ssize(weights) - 1;
  if (y.Of(kMatmul)) return Factors::Of(y, axis, weights[axis - 1]);
  if (y.Of(kConv2d)) {
    axis = static_cast<int64_t>(y.options().String("filterLayout").find('o'));
  } else if (y.options().Bool("bTranspose")) {
    axis = 0;
  }
  return Factors::Of(y, axis, FloorDiv(Product(weights), weights[axis]));
}

// With one channel to a group there is nothing to pair. Floats are quicker.
bool HasLoneChannels(Match y) {
  return y.Of(kConv2d) &&
         y[1].shape()[y.options().String("filterLayout").find('i')] == 1;
}

ValueId Conv(Match y, const Factors& factors, Replacement& r) {
  if (HasLoneChannels(y)) {
    std::vector<ValueId> operands = {
        Centered(factors.input, DataType::kFloat32, r),
        r.Add(kMul, {y[1].id(), factors.InputScale(r)})};
    if (y[2]) operands.push_back(y[2].id());
    return r.Repeat(kConv2d, operands, y.options());
  }
  const ValueId sums =
      r.Repeat(kConv2d,
               {Centered(factors.input, DataType::kInt16, r),
                Centered(factors.weights, DataType::kInt16, r)},
               y.options());
  const bool has_planes = y.options().String("inputLayout") == "nchw";
  const ValueId scaled = factors.Scaled(sums, has_planes ? 2 : 0, r);
  if (!y[2]) return scaled;
  const Dim outputs = y[2].shape()[0];
  const Dims shape = has_planes ? Dims{outputs, 1, 1} : Dims{outputs};
  return r.Add(kAdd, {scaled, r.Reshape(y[2].id(), shape)});
}

ValueId Matmul(const Factors& factors, Replacement& r) {
  return factors.Scaled(
      r.Repeat(kMatmul, {Centered(factors.input, DataType::kInt16, r),
                         Centered(factors.weights, DataType::kInt16, r)}),
      0, r);
}

ValueId Gemm(Match y, const Factors& factors, Replacement& r) {
  const Attributes& options = y.options();
  const auto matrix = [&](const Factor& factor, std::string_view option) {
    const ValueId x = Centered(factor, DataType::kInt16, r);
    return options.Bool(option) ? r.Add(kTranspose, {x}) : x;
  };
  const auto times = [&](ValueId x, std::string_view option) {
    if (options.Float(option) == 1) return x;
    return r.Add(kLinear, {x}, {{"alpha", options.Scalar(option)}});
  };
  const ValueId sums =
      r.Repeat(kMatmul, {matrix(factors.input, "aTranspose"),
                         matrix(factors.weights, "bTranspose")});
  const ValueId product = times(factors.Scaled(sums, 0, r), "alpha");
  return y[2] ? r.Repeat(kAdd, {product, times(y[2].id(), "beta")}) : product;
}

}  // namespace

Graph FindIntegerProducts(Graph graph, const Target& target,
                          WhyFloats& why_floats) {
  const auto pattern = [&](Match y, Replacement& r) {
    const bool multiplies =
        y.Of(kConv2d) || y.Of(kConvTranspose2d) || y.Of(kMatmul) || y.Of(kGemm);
    if (!multiplies || !IsFloat(y.type().data_type) ||
        (!IsQuantized(y[0]) && !IsQuantized(y[1])))
      return kNoValue;
    const Found<Factors> found =
        target.MultipliesIntegers()
            ? FactorsOf(y)
            : "the target has no instruction for integers";
    if (const auto* reason = std::get_if<std::string_view>(&found)) {
      why_floats[y.id()] = *reason;
      return kNoValue;
    }
    if (HasLoneChannels(y))
      why_floats[y.id()] = "each group has one channel, and floats are quicker";
    const Factors& factors = std::get<Factors>(found);
    return y.Of(kConv2d) ? Conv(y, factors, r)
           : y.Of(kGemm) ? Gemm(y, factors, r)
                         : Matmul(factors, r);
  };
  return ReplacePatterns(std::move(graph), {pattern});
}

}  // namespace weldnn::passes
