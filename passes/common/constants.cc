#include "passes/common/constants.h"

#include <algorithm>

#include "base/dim.h"
#include "passes/common/constant_evaluator.h"

namespace weldnn::passes {
namespace {

using prim::Id;

// Filling up panels and Winograd's transform make weights larger, but a result
// far larger than its sources is better computed where it is used.
constexpr int64_t kMaxGrowth = 64;
// Bounds the evaluator's recursion.
constexpr int kMaxDepth = 64;
// Keeping so few elements narrow saves less than widening them costs.
constexpr int64_t kFewElements = 1 << 14;
// Bounds what each reader of a widened value computes.
constexpr int kMaxWideningNodes = 32;

// The bits of the numbers that a node makes much wider, or else kNotWide.
constexpr int kNotWide = 64;
int WidenedBits(const prim::Graph& graph, const prim::Node& node) {
  if (node.type.element_count().number() <= kFewElements) return kNotWide;
  if (const auto* fields = node.As<prim::FromFields>()) return fields->bits;
  if (!node.Is(prim::Opcode::kCast) || !IsFloat(node.type.data_type))
    return kNotWide;
  return BitWidth(graph[node.operands[0]].type.data_type);
}

bool IsCheap(const prim::Node& node) {
  return node.Is(prim::Opcode::kCast) ||
         node.Is<prim::FromFields, prim::View, prim::Reshape>() ||
         (node.Is<prim::Elementwise>() && CanEvaluate(node));
}

}  // namespace

std::vector<Kind> Classify(const prim::Graph& graph) {
  struct Facts {
    bool evaluable;
    int bits;  // Of the narrowest numbers that it widens.
    int64_t source_size = 1;
    int depth = 0;
    int nodes = 1;  // Left to a kernel, with shared ones counted for each use.
  };
  std::vector<Facts> facts;
  facts.reserve(graph.size());
  std::vector<Kind> kinds;
  kinds.reserve(graph.size());
  for (const prim::Node& node : graph.nodes) {
    if (IsOpen(node)) {
      kinds.push_back(Kind::kVariable);
      facts.push_back({false, kNotWide});
      continue;
    }
    const int64_t size = node.type.element_count().number();
    Facts own{CanEvaluate(node), WidenedBits(graph, node)};
    if (node.Is<prim::Constant>()) own.source_size = size;
    bool cheap = IsCheap(node);
    for (Id operand : node.operands) {
      const Facts& other = facts[operand];
      own.evaluable = own.evaluable && other.evaluable;
      own.bits = std::min(own.bits, other.bits);
      own.source_size = std::max(own.source_size, other.source_size);
      own.depth = std::max(own.depth, other.depth + 1);
      if (kinds[operand] == Kind::kWidened) own.nodes += other.nodes;
      if (kinds[operand] == Kind::kVariable) cheap = false;
    }
    const bool takes_memory = !node.Is<prim::View, prim::Splat>();
    if (own.depth > kMaxDepth ||
        (takes_memory && size > kMaxGrowth * own.source_size))
      own.evaluable = false;
    cheap = cheap && own.nodes <= kMaxWideningNodes;
    if (!cheap || own.bits >= BitWidth(node.type.data_type))
      own.bits = kNotWide;
    kinds.push_back(own.evaluable && own.bits == kNotWide ? Kind::kConstant
                    : cheap                               ? Kind::kWidened
                                                          : Kind::kVariable);
    facts.push_back(own);
  }
  return kinds;
}

}  // namespace weldnn::passes
