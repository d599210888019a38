// TopK within a graph. WebNN cannot sort, but an element's place is the count
// of those ahead of it. A long axis first goes through a tournament.

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/arithmetic.h"
#include "base/element.h"
#include "formats/onnx/converters/converters.h"

namespace weldnn::onnx {
namespace {

constexpr int64_t kMaxComparisons = 1 << 28;

// Its tensors are [outer, size, inner]. NaN is greater than any number.
class Ranking {
 public:
  Ranking(NodeView& node, const Dim& outer, const Dim& inner, const Dim& k)
      : node_(node),
        type_(node.Type(0).data_type),
        largest_(node.Flag("largest", true)),
        outer_(outer),
        inner_(inner),
        k_(k) {}

  // The indices of the best k, in order. They all lie in the k groups of
  // neighbours whose own best are the best, so only those are compared.
  absl::StatusOr<Operand> Best(Operand x, const Dim& size) {
    constexpr int64_t kCandidates = 256;
    const int64_t group = std::max<int64_t>(kCandidates / Hint(k_), 2);
    if (!k_.is_number() || Hint(size) <= 2 * Hint(k_) * group)
      return ByAllPairs(x, node_.Expand(node_.Iota(size, 1), Shaped(size)),
                        size);
    // In other calls there might be fewer groups than k.
    const Dim groups = Max(CeilDiv(size, group), k_);
    x = node_.Pad(x, 1, 0, groups * group - size, Worst());
    WELDNN_ASSIGN_OR_RETURN(
        const Operand winners,
        Best(BestOfGroups(node_.Reshape(x, {outer_, groups, group, inner_})),
             groups));
    const Operand firsts =
        node_.Mul(node_.Reshape(winners, {outer_, k_, 1, inner_}), group);
    const Operand indices = node_.Reshape(
        node_.Add(firsts, node_.Iota(group, 1)), Shaped(k_ * group));
    return ByAllPairs(node_.Apply(Op::kGatherElements, {x, indices}, Axis()),
                      indices, k_ * group);
  }

 private:
  static Attributes Axis() { return {{"axis", int64_t{1}}}; }
  Dims Shaped(const Dim& size) const { return {outer_, size, inner_}; }

  Number Worst() const {
    if (largest_) return Lowest(type_);
    return IsFloat(type_) ? Number(NAN) : Highest(type_);
  }

  Operand BestOfGroups(Operand x) {
    const auto reduce = [&](Op op, Operand y) {
      return node_.Reduce(op, y, {2}, /*keep=*/false);
    };
    if (largest_) return reduce(Op::kReduceMax, x);
    if (!IsFloat(type_)) return reduce(Op::kReduceMin, x);
    const Operand is_nan = node_.Apply(Op::kIsNaN, {x});
    return node_.Where(
        reduce(Op::kReduceMin, is_nan), NAN,
        reduce(Op::kReduceMin, node_.Where(is_nan, INFINITY, x)));
  }

  Operand Beats(Operand a, Operand b) {
    if (!largest_) std::swap(a, b);
    const Operand above = node_.Less(b, a);
    if (!IsFloat(type_)) return above;
    return node_.Binary(
        Op::kLogicalOr, above,
        node_.Less(node_.Apply(Op::kIsNaN, {b}), node_.Apply(Op::kIsNaN, {a})));
  }

  // The `indices` of the best k. Among equals the lower one wins.
  absl::StatusOr<Operand> ByAllPairs(Operand x, Operand indices,
                                     const Dim& size) {
    if (!node_.sizes().AtLeast(FloorDiv(kMaxComparisons, size),
                               Product(Shaped(size)),
                               "compares all pairs of its candidates")) {
      return Unsupported("ranking ", size, " candidates outside a session");
    }
    const auto self = [&](Operand y) {
      return node_.Reshape(y, {outer_, size, 1, inner_});
    };
    const auto other = [&](Operand y) {
      return node_.Reshape(y, {outer_, 1, size, inner_});
    };
    const Operand order = node_.Cast(indices, DataType::kInt32);
    const Operand ahead =
        node_.Where(Beats(other(x), self(x)), 1,
                    node_.Where(Beats(self(x), other(x)), 0,
                                node_.Less(other(order), self(order))));
    const Operand places = node_.Reduce(
        Op::kReduceSum, node_.Cast(ahead, DataType::kInt32), {2}, false);
    return node_.Slice(
        node_.Apply(Op::kScatterElements, {indices, places, indices}, Axis()),
        1, 0, k_);
  }

  NodeView& node_;
  const DataType type_;
  const bool largest_;
  const Dim outer_;
  const Dim inner_;
  const Dim k_;
};

Outputs TopK(NodeView& node) {
  node.Ignore("sorted");
  WELDNN_ASSIGN_OR_RETURN(Dims shape, node.ShapeOf(0, 1));
  WELDNN_ASSIGN_OR_RETURN(const int64_t axis, node.Axis(-1));
  WELDNN_ASSIGN_OR_RETURN(const Dims given, node.Has(1)
                                                ? node.KnownSizes(1)
                                                : Dims{node.Int("k", 0)});
  const Dim size = shape[axis];
  if (given.size() != 1 ||
      !node.sizes().DemandAtLeast(given[0], 1, "needs a k of at least 1") ||
      !node.sizes().DemandAtLeast(size, given[0],
                                  "needs k elements to choose from")) {
    return Invalid("k is ", given, ", but must be one number from 1 to ", size);
  }
  const Dim outer = Product(Dims(shape.begin(), shape.begin() + axis));
  const Dim inner = Product(Dims(shape.begin() + axis + 1, shape.end()));
  WELDNN_ASSIGN_OR_RETURN(
      const Operand best,
      Ranking(node, outer, inner, given[0])
          .Best(node.InputAs(0, {outer, size, inner}), size));
  shape[axis] = given[0];
  const Operand indices = node.Reshape(best, shape);
  return OutputList(node,
                    {node.Apply(Op::kGatherElements, {node.Input(0), indices},
                                {{"axis", axis}}),
                     indices});
}

constexpr Converter kConverters[] = {{"TopK", 1, 2, TopK}};

}  // namespace

absl::Span<const Converter> RankingConverters() { return kConverters; }

}  // namespace weldnn::onnx
