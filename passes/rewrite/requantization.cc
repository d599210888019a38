#include "passes/rewrite/requantization.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "graph/prim/views.h"
#include "passes/common/constants.h"
#include "passes/common/rewrite.h"

namespace weldnn::passes {
namespace {

using prim::Id;
using prim::Opcode;

// Bounds the recursion.
constexpr int kMaxDepth = 12;

// Of a conv or a matmul.
bool ReadsBytes(const prim::Graph& graph, const prim::Node& node) {
  Id x = SkipViews(graph, node.operands[0]);
  if (graph[x].Is(Opcode::kSub)) x = SkipViews(graph, graph[x].operands[0]);
  return graph[x].Is(Opcode::kCast) &&
         BitWidth(graph[graph[x].operands[0]].type.data_type) == 8;
}

// By node, whether it follows element by element from a product of bytes.
std::vector<bool> FindEpilogues(const prim::Graph& graph) {
  std::vector<bool> found(graph.size());
  for (Id id = 0; id < graph.size(); ++id) {
    const prim::Node& node = graph[id];
    if (node.Is<prim::Conv, prim::MatMul>())
      found[id] = ReadsBytes(graph, node);
    if (node.Is<prim::Elementwise, prim::View, prim::Reshape>())
      found[id] =
          std::ranges::any_of(node.operands, [&](Id x) { return found[x]; });
  }
  return found;
}

// A scale of few digits, such as 6, gives exact halves, which only a division
// finds. One that was measured has all 24.
bool MayInvert(double scale) {
  int exponent = 0;
  const double leading = std::ldexp(std::frexp(scale, &exponent), 12);
  return scale > 0 && std::abs(exponent) < 40 &&
         (leading != std::floor(leading) || leading == 1 << 11);
}

class Folder {
 public:
  explicit Folder(const prim::Graph& graph)
      : graph_(graph),
        uses_(CountUses(graph)),
        kinds_(Classify(graph)),
        is_epilogue_(FindEpilogues(graph)),
        copies_(graph.size()) {}

  Id Rule(prim::Builder& b, const prim::Node& node, Id id) {
    const std::optional<Id> steps =
        node.Is(Opcode::kRoundEven) &&
                node.type.data_type == DataType::kFloat32 && is_epilogue_[id]
            ? Quotient(b, graph_[graph_[id].operands[0]])
            : std::nullopt;
    return copies_[id] =
               steps ? b.Apply(Opcode::kRoundEven, {*steps}) : b.Add(node);
  }

 private:
  std::optional<Id> Quotient(prim::Builder& b, const prim::Node& node) {
    if (!node.Is(Opcode::kDiv)) return std::nullopt;
    const std::optional<double> scale = SplatValue(graph_[node.operands[1]]);
    if (!scale || !MayInvert(*scale)) return std::nullopt;
    factor_ = 1 / *scale;
    const int origin = b.origin();
    const std::optional<Id> folded = Scaled(b, node.operands[0], kMaxDepth);
    b.set_origin(origin);
    return folded ? *folded : Times(b, copies_[node.operands[0]]);
  }

  Id Times(prim::Builder& b, Id x) const {
    if (const std::optional<double> value = SplatValue(b[x]))
      return b.Broadcast(b.Scalar(DataType::kFloat32, *value * factor_),
                         b.shape(x));
    return b.Apply(Opcode::kMul, {x, b.Scalar(DataType::kFloat32, factor_)});
  }

  // The old node `id` times the factor, if that takes no more work in a run.
  std::optional<Id> Scaled(prim::Builder& b, Id id, int depth) {
    prim::Node node = graph_[id];
    const bool is_view = node.Is<prim::View, prim::Reshape>();
    if (node.Is<prim::Splat>() || (kinds_[id] == Kind::kConstant && !is_view))
      return Times(b, copies_[id]);
    const bool is_shared =
        uses_[id] > 1 && kinds_[SkipViews(graph_, id)] != Kind::kConstant;
    const bool scales_all = is_view || node.Is(Opcode::kAdd) ||
                            node.Is(Opcode::kMax) || node.Is(Opcode::kMin);
    if (depth == 0 || is_shared ||
        !(scales_all || node.Is(Opcode::kMul) || node.Is<prim::Conv>()))
      return std::nullopt;
    for (Id& operand : node.operands) {
      const std::optional<Id> own =
          scales_all || &operand == &node.operands.back()
              ? Scaled(b, operand, depth - 1)
              : copies_[operand];
      if (!own) return std::nullopt;
      operand = *own;
    }
    b.set_origin(node.origin);
    return b.Add(node);
  }

  const prim::Graph& graph_;
  // By old node.
  const std::vector<int> uses_;
  const std::vector<Kind> kinds_;
  const std::vector<bool> is_epilogue_;
  std::vector<Id> copies_;
  double factor_ = 1;
};

}  // namespace

prim::Graph FoldRequantization(const prim::Graph& graph) {
  Folder folder(graph);
  return Rewrite(graph, [&](prim::Builder& b, const prim::Node& node, Id id) {
    return folder.Rule(b, node, id);
  });
}

}  // namespace weldnn::passes
