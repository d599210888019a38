#include "passes/pack/pack_weights.h"

#include <algorithm>

#include "base/dim.h"
#include "graph/prim/views.h"
#include "graph/prim/windows.h"
#include "passes/common/constants.h"
#include "passes/common/rewrite.h"
#include "passes/pack/panels.h"
#include "passes/pack/winograd.h"
#include "passes/pack/words.h"
#include "passes/schedule/cost_model.h"
#include "passes/schedule/tiling.h"

namespace weldnn::passes {
namespace {

using prim::Id;

// It leaves about half of a last tile spare, whatever the tile's height.
constexpr int64_t kTypicalRows = 123;

// `fill` is a scalar. One that only a call knows is an integer, and so wraps.
Id PadWith(prim::Builder& b, Id x, const Dims& before, const Dims& after,
           Id fill) {
  if (const auto* splat = b[fill].As<prim::Splat>())
    return b.Pad(x, before, after, splat->value);
  const Id shifted = b.Apply(prim::Opcode::kSub, {x, fill});
  const Id padded = b.Pad(shifted, before, after);
  return padded == shifted ? x : b.Apply(prim::Opcode::kAdd, {padded, fill});
}

// Pads and crops `x` so that the windows start at 0 and all lie inside it.
Id ExposePadding(prim::Builder& b, Id x, Id fill, prim::Conv& conv,
                 const Dims& result) {
  Dims before(4);
  Dims after(4);
  Dims needed(4);
  std::vector<int64_t> skipped(4);
  for (int axis = 1; axis <= 2; ++axis) {
    prim::WindowAxis& window = conv.window[axis - 1];
    const int64_t first = window.first();
    const Dim windows = RoundUp(CeilDiv(result[axis], window.phase_count()),
                                std::max(conv.winograd, 1));
    needed[axis] = (windows - 1) * window.stride + window.reach();
    before[axis] = std::max<int64_t>(-first, 0);
    after[axis] = Max(first + needed[axis] - b.shape(x)[axis], 0);
    skipped[axis] = std::max<int64_t>(first, 0);
    for (prim::WindowAxis::Phase& phase : window.phases) phase.first -= first;
  }
  x = PadWith(b, x, before, after, fill);
  for (int axis = 1; axis <= 2; ++axis) {
    if (skipped[axis] > 0) x = b.Slice(x, axis, skipped[axis], needed[axis]);
  }
  return x;
}

// Packing at run time costs a trip through memory, which pays only if many rows
// use the result, or if the weights cannot be loaded as vectors otherwise.
bool IsWorthPacking(const prim::Graph& graph, const prim::Node& matmul,
                    const Target& target) {
  constexpr int64_t kManyRows = 24;
  const prim::Contraction work = ContractionOf(graph, matmul);
  return !HasContiguousRows(graph, matmul.operands[1]) ||
         (Hint(work.rows()) >= kManyRows &&
          Hint(cost::kFloatBytes * work.depth * work.columns) >
              target.l1_bytes);
}

// With `bytes`, the input keeps its zero point, which is taken off the sums.
Id PackIntegers(prim::Builder& b, const prim::Node& node, int64_t panel,
                const std::optional<Bytes>& bytes, int winograd) {
  auto [input, zero] =
      bytes.value_or(Bytes{node.operands[0], b.Scalar(DataType::kInt16, 0)});
  const Id weights =
      b.Cast(node.operands[1], bytes ? DataType::kInt8 : DataType::kInt16);

  prim::Primitive primitive = prim::MatMul{panel};
  Panels panels = {b.rank(weights) - 2, 1, panel};
  if (node.Is<prim::Conv>()) {
    prim::Conv conv = *node.As<prim::Conv>();
    conv.panel = panel;
    conv.winograd = winograd;
    panels = {0, conv.groups, panel};
    input = ExposePadding(b, input, zero, conv, node.shape());
    primitive = conv;
  }
  Id packed = PackWords(b, weights, panels);
  if (winograd > 0) packed = TransformFilter(b, packed, winograd);
  const Id sums =
      b.Add(primitive, {FillWords(b, input, panels.groups), packed}, node.type);
  return WithoutZero(b, sums, zero, weights, panels.batch_axes);
}

}  // namespace

prim::Graph PackWeights(const prim::Graph& graph, const Target& target,
                        bool allow_winograd, bool for_any_rows) {
  const std::vector<Kind> kinds = Classify(graph);
  return Rewrite(
      graph,
      [&](prim::Builder& b, const prim::Node& node,
          Id id) -> std::optional<Id> {
        if (!node.Is<prim::Conv, prim::MatMul>() ||
            IsChannelwise(graph, graph[id]))
          return std::nullopt;
        prim::Node old = graph[id];
        const Kind kind = kinds[old.operands[1]];
        const auto choose_panel = [&] {
          prim::Contraction work = ContractionOf(graph, old);
          if ((for_any_rows || !work.rows().is_number()) &&
              kind != Kind::kVariable) {
            work.lines = kTypicalRows;
            work.line_rows = 1;
          }
          return ChoosePanel(work, target, kind == Kind::kWidened);
        };
        if (!IsFloat(node.type.data_type)) {
          const bool is_constant = kind == Kind::kConstant;
          const Id x = node.operands[0];
          const Id w = node.operands[1];
          std::optional<Bytes> bytes;
          if (is_constant && target.FindDot(4) != nullptr && FitsInt8(b, w))
            bytes = AsBytes(b, x);
          int winograd = 0;
          if (auto* conv = std::get_if<prim::Conv>(&old.primitive);
              conv != nullptr && is_constant && !bytes && FitsNineBits(b, x) &&
              FitsNineBits(b, w))
            winograd = conv->winograd = ChooseWinogradTile(graph, old, target);
          return PackIntegers(b, node, choose_panel(), bytes, winograd);
        }
        const auto pack = [&](const Panels& panels) {
          return kind == Kind::kWidened
                     ? PackWidened(b, graph, kinds, old.operands[1], panels)
                     : Pack(b, node.operands[1], panels);
        };

        if (node.Is<prim::MatMul>()) {
          if (kind == Kind::kVariable && !IsWorthPacking(graph, old, target))
            return std::nullopt;
          const int64_t panel = choose_panel();
          const Id weights = pack({b.rank(node.operands[1]) - 2, 1, panel});
          return b.Add(prim::MatMul{panel}, {node.operands[0], weights},
                       node.type);
        }
        auto& conv = std::get<prim::Conv>(old.primitive);
        if (allow_winograd && kind == Kind::kConstant)
          conv.winograd = ChooseWinogradTile(graph, old, target);
        conv.panel = choose_panel();
        Id weights = pack({0, conv.groups, conv.panel});
        if (conv.winograd > 0)
          weights = TransformFilter(b, weights, conv.winograd);
        const Id input = ExposePadding(b, node.operands[0],
                                       b.Scalar(DataType::kFloat32, 0.0), conv,
                                       node.shape());
        return b.Add(conv, {input, weights}, node.type);
      });
}

}  // namespace weldnn::passes
