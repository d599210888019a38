#include "passes/rewrite/split_keys.h"

#include <optional>
#include <vector>

#include "graph/prim/contraction.h"
#include "graph/prim/views.h"
#include "passes/common/rewrite.h"

namespace weldnn::passes {
namespace {

using prim::Id;
using prim::Opcode;

// Fewer keys are done before another thread has started.
constexpr int64_t kManyKeys = 256;

// So that there are at least eight tasks, in fours.
int CountParts(int64_t heads) {
  constexpr int64_t kEnoughHeads = 16;
  int parts = 1;
  while (heads < kEnoughHeads && (heads * parts < 8 || heads * parts % 4 != 0))
    parts *= 2;
  return parts;
}

// Σ weight · sums / Σ weight · total, where a part's weight undoes its shift.
Id Join(prim::Builder& b, Id parts, int count, const prim::Node& whole) {
  const int last = whole.type.rank() - 1;
  const Dim& columns = whole.shape()[last];
  const auto field = [&](int part, const Dim& first, const Dim& width) {
    const Dim start = part * (columns + prim::Attention::kTotals) + first;
    return b.Broadcast(b.Slice(parts, last, start, width), whole.shape());
  };
  const auto fold = [&](Opcode opcode, auto term) {
    Id result = term(0);
    for (int part = 1; part < count; ++part)
      result = b.Apply(opcode, {result, term(part)});
    return result;
  };
  const auto shift = [&](int part) { return field(part, columns + 1, 1); };
  const Id most = fold(Opcode::kMax, shift);
  std::vector<Id> weights(count);
  for (int part = 0; part < count; ++part)
    weights[part] =
        b.Apply(Opcode::kExp, {b.Apply(Opcode::kSub, {shift(part), most})});
  const auto weighted = [&](const Dim& first, const Dim& width) {
    return fold(Opcode::kAdd, [&](int part) {
      return b.Apply(Opcode::kMul, {weights[part], field(part, first, width)});
    });
  };
  const Id total = weighted(columns, 1);
  const Id result = b.Apply(Opcode::kDiv, {weighted(0, columns), total});
  if (!whole.As<prim::Attention>()->zeroes_nan_rows) return result;
  const Id zero = b.Scalar(DataType::kFloat32, 0);
  return b.Apply(Opcode::kSelect,
                 {b.Apply(Opcode::kLess, {zero, total}), result, zero});
}

}  // namespace

prim::Graph SplitKeys(const prim::Graph& graph) {
  return Rewrite(
      graph,
      [&](prim::Builder& b, const prim::Node& node,
          Id id) -> std::optional<Id> {
        if (!node.Is<prim::Attention>() ||
            !b[SkipViews(b, node.operands[0])].Is<prim::Softmax>())
          return std::nullopt;
        const prim::Contraction work = ContractionOf(graph, graph[id]);
        const int parts = CountParts(Hint(work.batches));
        if (parts == 1 || UpperBound(work.depth) < kManyKeys ||
            Hint(prim::FewQueriesMargin(work.lines, work.depth)) <= 0)
          return std::nullopt;
        ValueType type = node.type;
        type.shape.back() = parts * (work.columns + prim::Attention::kTotals);
        return Join(b, b.Add(prim::Attention{parts}, node.operands, type),
                    parts, node);
      });
}

}  // namespace weldnn::passes
