#include "passes/rewrite/orient_products.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include "graph/prim/contraction.h"
#include "graph/prim/views.h"
#include "passes/common/constants.h"
#include "passes/common/rewrite.h"

namespace weldnn::passes {
namespace {

using prim::Id;

// With more, packing or staging is a small part of the work.
constexpr int64_t kMostQueries = 96;
constexpr int64_t kMostMixes = 16;

Id Transposed(prim::Builder& b, Id x) {
  return b.SwapAxes(x, b.rank(x) - 2, b.rank(x) - 1);
}

Id SearchTable(prim::Builder& b, const prim::Node& matmul, int lanes) {
  // An open count of columns is best in whole vectors.
  const int axis = matmul.type.rank() - 2;
  const Dim& rows = matmul.shape()[axis];
  const Id queries =
      b.FillUp(matmul.operands[0], axis, rows.is_number() ? 1 : lanes);
  const Id product =
      b.MatMul(Transposed(b, matmul.operands[1]), Transposed(b, queries));
  return b.Slice(Transposed(b, product), axis, 0, rows);
}

// The first operand's rows may be the pixels of several images.
std::optional<Id> MixPlanes(prim::Builder& b, const prim::Node& matmul) {
  Id x = matmul.operands[0];
  const Dim depth = b.shape(x).back();
  if (b[x].Is<prim::Reshape>()) x = b[x].operands[0];
  const auto* view = b[x].As<prim::View>();
  const int rank = b.rank(x);
  if (view == nullptr || rank < 2 || b.shape(x).back() != depth ||
      !IsWhole(*view, b.shape(b[x].operands[0]), b.shape(x)))
    return std::nullopt;
  prim::Permutation order(rank);
  std::iota(order.begin(), order.end(), 0);
  std::rotate(order.begin() + (rank > 2 ? 1 : 0), order.end() - 1, order.end());
  const Id planes = b.Transpose(x, order);
  if (const auto* rest = b[planes].As<prim::View>();
      rest != nullptr &&
      !KeepsOrder(*rest, b.shape(b[planes].operands[0]), b.shape(planes)))
    return std::nullopt;
  const Dim images = rank > 2 ? b.shape(x)[0] : 1;
  const Dim pixels = Product(
      Dims(b.shape(x).begin() + (rank > 2 ? 1 : 0), b.shape(x).end() - 1));
  constexpr int64_t kManyPixels = 64;
  if (Hint(pixels) < kManyPixels) return std::nullopt;
  const Dim& columns = matmul.shape()[1];
  const Id product = b.MatMul(
      b.Broadcast(Transposed(b, matmul.operands[1]), {images, columns, depth}),
      b.Reshape(planes, {images, depth, pixels}));
  return b.Reshape(Transposed(b, product), matmul.shape());
}

}  // namespace

prim::Graph OrientProducts(const prim::Graph& graph, int lanes) {
  const std::vector<Kind> kinds = Classify(graph);
  const auto arrives_transposed = [&](Id x) {
    return kinds[x] == Kind::kVariable && !HasContiguousRows(graph, x);
  };
  return Rewrite(
      graph,
      [&](prim::Builder& b, const prim::Node& node,
          Id id) -> std::optional<Id> {
        if (!node.Is<prim::MatMul>() ||
            node.type.data_type != DataType::kFloat32)
          return std::nullopt;
        const std::vector<Id>& operands = graph[id].operands;
        const prim::Contraction work = ContractionOf(graph, graph[id]);
        // The result is transposed in that operand's place, and must be the
        // smaller by far.
        const auto are_few = [&](const Dim& count, const Dim& others,
                                 int64_t most) {
          return Hint(count) <=
                 std::min({most, Hint(work.depth) / 2, Hint(others) / 4});
        };
        if (arrives_transposed(operands[1]) &&
            are_few(work.lines, work.columns, kMostQueries) &&
            graph[operands[1]].type.rank() == node.type.rank())
          return SearchTable(b, node, lanes);
        if (arrives_transposed(operands[0]) &&
            are_few(work.columns, work.lines, kMostMixes) &&
            node.type.rank() == 2 && kinds[operands[1]] != Kind::kWidened &&
            !arrives_transposed(operands[1]))
          return MixPlanes(b, node);
        return std::nullopt;
      });
}

}  // namespace weldnn::passes
