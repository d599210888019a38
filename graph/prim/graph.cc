#include "graph/prim/graph.h"

#include <algorithm>
#include <bit>
#include <tuple>
#include <utility>

namespace weldnn::prim {
namespace {

// So that −0 is not 0, and a NaN is itself.
std::pair<bool, uint64_t> BitsOf(Number number) {
  return {number.is_float(), number.is_float()
                                 ? std::bit_cast<uint64_t>(number.As<double>())
                                 : number.As<uint64_t>()};
}

}  // namespace

std::strong_ordering Constant::operator<=>(const Constant& other) const {
  return std::pair(data.data(), data.size()) <=>
         std::pair(other.data.data(), other.data.size());
}

std::strong_ordering Splat::operator<=>(const Splat& other) const {
  return BitsOf(value) <=> BitsOf(other.value);
}

std::strong_ordering Pad::operator<=>(const Pad& other) const {
  return std::forward_as_tuple(before, mode, BitsOf(value)) <=>
         std::forward_as_tuple(other.before, other.mode, BitsOf(other.value));
}

std::strong_ordering Compare(const Node& a, const Node& b) {
  const auto essence = [](const Node& node) {
    const auto& [primitive, operands, type, origin] = node;
    return std::tie(operands, primitive, type.data_type, type.shape);
  };
  return essence(a) <=> essence(b);
}

void CollectSymbols(const Node& node, Symbols& symbols) {
  CollectSymbols(node.shape(), symbols);
  if (const auto* size = node.As<Size>()) CollectSymbols(size->value, symbols);
  if (const auto* view = node.As<View>()) CollectSymbols(view->origin, symbols);
  if (const auto* pad = node.As<Pad>()) CollectSymbols(pad->before, symbols);
  if (const auto* loop = node.As<Loop>()) CollectSymbols(*loop->body, symbols);
}

void CollectSymbols(const Graph& graph, Symbols& symbols) {
  for (const Node& node : graph.nodes) CollectSymbols(node, symbols);
}

bool IsOpen(const Node& node) {
  Symbols symbols;
  CollectSymbols(node, symbols);
  return !symbols.empty();
}

int64_t WindowAxis::max_taps() const {
  return std::ranges::max(phases, {}, &Phase::taps).taps;
}

int64_t WindowAxis::reach() const {
  const int64_t start = first();
  int64_t reach = 1;
  for (const Phase& phase : phases) {
    if (phase.taps == 0) continue;
    reach =
        std::max(reach, phase.first + (phase.taps - 1) * dilation + 1 - start);
  }
  return reach;
}

int64_t WindowAxis::first() const {
  int64_t first = INT64_MAX;
  for (const Phase& phase : phases) {
    if (phase.taps > 0) first = std::min(first, phase.first);
  }
  return first == INT64_MAX ? 0 : first;
}

}  // namespace weldnn::prim
