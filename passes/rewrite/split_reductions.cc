#include "passes/rewrite/split_reductions.h"

#include <algorithm>
#include <cmath>

#include "graph/prim/views.h"
#include "passes/common/rewrite.h"

namespace weldnn::passes {
namespace {

// A row longer than this is far beyond a core's cache, and is worth sharing.
constexpr int64_t kLongRow = 1 << 18;
// So many rows keep the threads busy, and are cut only for accuracy.
constexpr int64_t kManyRows = 16;
// The lines of a strip of columns stay in cache up to about this height.
constexpr int64_t kLongColumn = 1 << 10;

// The largest divisor of `n` that is at most `limit`.
int64_t DivisorUpTo(int64_t n, int64_t limit) {
  int64_t divisor = std::min(n, limit);
  while (n % divisor != 0) --divisor;
  return divisor;
}

}  // namespace

prim::Graph SplitReductions(const prim::Graph& graph) {
  return Rewrite(
      graph,
      [](prim::Builder& b, const prim::Node& node,
         prim::Id /*id*/) -> std::optional<prim::Id> {
        const auto* reduce = node.As<prim::Reduce>();
        if (reduce == nullptr) return std::nullopt;
        const Shape& shape = b.shape(node.operands[0]);
        const int64_t length = ElementCount(shape) / node.type.element_count();
        const bool along_rows =
            reduce->axes.back() == prim::InnermostAxis(shape);
        const int64_t long_row =
            node.type.element_count() < kManyRows ? kLongRow : 8 * kLongRow;
        if (length <= (along_rows ? long_row : kLongColumn))
          return std::nullopt;

        // The first run of neighbouring reduced axes becomes [chunks, rest].
        const int first = reduce->axes[0];
        int end = first;
        int64_t run = 1;
        while (end < std::ssize(shape) && node.shape()[end] == 1)
          run *= shape[end++];
        const int64_t chunks =
            DivisorUpTo(run, along_rows ? length / (kLongRow / 16)
                                        : std::llround(std::sqrt(length)));
        if (chunks == 1) return std::nullopt;

        Shape split(shape.begin(), shape.begin() + first);
        split.insert(split.end(), {chunks, run / chunks});
        split.insert(split.end(), shape.begin() + end, shape.end());
        std::vector<int> within = {first + 1};
        for (int axis : reduce->axes) {
          if (axis >= end) within.push_back(axis - end + first + 2);
        }
        const prim::Id partial = b.Reduce(
            reduce->combine, b.Reshape(node.operands[0], split), within);
        return b.Reshape(b.Reduce(reduce->combine, partial, {first}),
                         node.shape());
      });
}

}  // namespace weldnn::passes
