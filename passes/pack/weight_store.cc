#include "passes/pack/weight_store.h"

#include <algorithm>
#include <cstring>
#include <tuple>
#include <utility>

#include "base/fork.h"

namespace weldnn::passes {
namespace {

using prim::Id;

std::vector<prim::Node> RecipeOf(const prim::Graph& graph, Id root) {
  std::vector<prim::Node> nodes;
  std::map<Id, Id> local;
  const auto visit = [&](const auto& self, Id id) -> Id {
    if (const auto found = local.find(id); found != local.end())
      return found->second;
    prim::Node node = graph[id];
    for (Id& operand : node.operands) operand = self(self, operand);
    nodes.push_back(std::move(node));
    return local[id] = static_cast<Id>(nodes.size()) - 1;
  };
  visit(visit, root);
  return nodes;
}

// A small constant is made anew for each program, so its address tells nothing.
// Large ones are the same memory, or soon differ.
std::strong_ordering CompareContents(const prim::Node& a, const prim::Node& b) {
  if (!a.Is<prim::Constant>() || !b.Is<prim::Constant>()) return Compare(a, b);
  const auto order = std::tie(a.type.data_type, a.type.shape) <=>
                     std::tie(b.type.data_type, b.type.shape);
  const Buffer& x = a.As<prim::Constant>()->data;
  const Buffer& y = b.As<prim::Constant>()->data;
  if (order != 0 || x.data() == y.data()) return order;
  return std::memcmp(x.data(), y.data(), x.size()) <=> 0;
}

Buffer Through(const std::shared_ptr<const Buffer>& owner) {
  return {owner, owner->data(), owner->size()};
}

}  // namespace

bool WeightStore::ByContent::operator()(const Recipe& a,
                                        const Recipe& b) const {
  return std::lexicographical_compare_three_way(a.begin(), a.end(), b.begin(),
                                                b.end(), CompareContents) < 0;
}

std::optional<Buffer> WeightStore::Find(const prim::Graph& graph, Id id) const {
  const auto entry = results_.find(RecipeOf(graph, id));
  const auto result = entry != results_.end() ? entry->second.lock() : nullptr;
  return result ? std::optional(Through(result)) : std::nullopt;
}

Buffer WeightStore::Add(const prim::Graph& graph, Id id, const Buffer& result) {
  const auto owner = std::make_shared<const Buffer>(result);
  const ForkDelay delay;
  results_[RecipeOf(graph, id)] = owner;
  return Through(owner);
}

std::map<const std::byte*, const WeightStore::Recipe*> WeightStore::Recipes()
    const {
  std::map<const std::byte*, const Recipe*> recipes;
  for (const auto& [recipe, entry] : results_) {
    if (const auto result = entry.lock()) recipes[result->data()] = &recipe;
  }
  return recipes;
}

void WeightStore::Sweep() {
  const ForkDelay delay;
  std::erase_if(results_,
                [](const auto& entry) { return entry.second.expired(); });
}

}  // namespace weldnn::passes
