#include "passes/fuse/stored_operands.h"

#include <optional>

#include "base/dim.h"
#include "graph/prim/aliasing.h"
#include "graph/prim/contraction.h"
#include "graph/prim/traits.h"
#include "graph/prim/views.h"
#include "graph/prim/windows.h"
#include "passes/common/hints.h"
#include "passes/fuse/small_values.h"

namespace weldnn::passes {
namespace {

using prim::Id;
using prim::Node;

// Whether a reshape makes one run of rows of several that a transpose leaves.
bool JoinsTransposedRows(const prim::Graph& graph, Id id) {
  if (!graph[id].Is<prim::Reshape>() || HasContiguousRows(graph, id))
    return false;
  const Node& source = graph[graph[id].operands[0]];
  const auto* view = source.As<prim::View>();
  if (view == nullptr || source.type.rank() < 2 ||
      source.shape().back() != graph[id].shape().back())
    return false;
  const Dims strides = StridesOf(graph[source.operands[0]].shape());
  std::optional<Dim> next;
  for (int axis = source.type.rank() - 2; axis >= 0; --axis) {
    const auto [from, step] = view->axes[axis];
    if (source.shape()[axis] == 1) continue;
    if (from == prim::View::kBroadcast) return false;
    if (next && *next != strides[from] * step) return true;
    next = strides[from] * step * source.shape()[axis];
  }
  return false;
}

}  // namespace

bool NeedsInMemory(const prim::Graph& graph, const std::vector<Kind>& kinds,
                   const Node& node, size_t i, int lanes) {
  const Id operand = node.operands[i];
  if (TraitsOf(node).work == prim::Work::kSteps || i < CountParts(node))
    return true;
  const bool is_tiled =
      node.Is<prim::Conv, prim::MatMul>() && !IsChannelwise(graph, node);
  if (is_tiled && i > 0) {
    const prim::Contraction work = ContractionOf(graph, node);
    return i == 1 && work.packed &&
           (kinds[operand] != Kind::kWidened || work.factors.per_word() > 1);
  }
  // Staging could not transpose rows that it finds by dividing.
  if (node.Is<prim::MatMul>() && JoinsTransposedRows(graph, operand))
    return true;
  // These load vectors of a row at places that rule out transposing in tiles.
  const bool loads_rows = is_tiled
                              ? ContractionOf(graph, node).points > 1
                              : node.Is<prim::Conv, prim::Pool, prim::Pad>();
  return loads_rows && Hint(graph[operand].shape().back()) >= lanes &&
         AmpleCount(graph[operand].type.element_count()) >
             kMaxHoistedElements &&
         !HasContiguousRows(graph, operand);
}

}  // namespace weldnn::passes
