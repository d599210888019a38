#include "passes/pack/defer_packing.h"

#include <map>
#include <utility>

#include "base/status.h"
#include "graph/prim/builder.h"
#include "passes/common/constant_evaluator.h"

namespace weldnn::passes {
namespace {

using prim::Id;
using prim::Opcode;

// The deepest product that packing makes is Winograd's, of a 3×3 filter.
constexpr int64_t kMostTerms = 9;

// Term by term, in the order of EvaluateConstant, which a register tile need
// not keep.
Id SpellProduct(prim::Builder& b, Id left, Id right) {
  const int last = b.rank(left) - 1;
  Id sum = b.Scalar(DataType::kFloat32, 0.0);
  for (int64_t k = 0; k < b.shape(left)[last].number(); ++k) {
    const Id term = b.Apply(
        Opcode::kMul,
        {b.Slice(left, last, k, 1), b.Slice(right, b.rank(right) - 2, k, 1)});
    sum = b.Apply(Opcode::kAdd, {sum, term});
  }
  return sum;
}

// Copies one recipe into the graph, down to the values that the file holds.
class Deferrer {
 public:
  Deferrer(prim::Builder& b, const WeightStore::Recipe& recipe,
           int64_t least_bytes)
      : b_(b), recipe_{recipe}, least_bytes_(least_bytes) {}

  Id root() const { return recipe_.size() - 1; }

  // Whether the file is better off with the value than with its making.
  bool IsHeld(Id id) const {
    const prim::Node& node = recipe_[id];
    if (node.Is<prim::Splat>()) return false;
    if (node.Is<prim::Reshape>()) return IsHeld(node.operands[0]);
    if (node.Is<prim::MatMul>() &&
        recipe_[node.operands[0]].shape().back().number() > kMostTerms)
      return true;
    return node.Is<prim::Constant, prim::Reduce>() ||
           node.type.byte_size().number() < least_bytes_;
  }

  absl::StatusOr<Id> Copy(Id id) {
    if (!copies_.contains(id)) {
      WELDNN_ASSIGN_OR_RETURN(const Id copy, IsHeld(id) ? Hold(id) : Make(id));
      copies_[id] = copy;
    }
    return copies_[id];
  }

 private:
  absl::StatusOr<Id> Hold(Id id) {
    const ValueType& type = recipe_[id].type;
    while (recipe_[id].Is<prim::Reshape>()) id = recipe_[id].operands[0];
    if (const auto* constant = recipe_[id].As<prim::Constant>())
      return b_.Add(*constant, {}, type);
    WELDNN_ASSIGN_OR_RETURN(const Buffer value,
                            Buffer::Allocate(type.byte_size().number()));
    WELDNN_RETURN_IF_ERROR(EvaluateConstant(recipe_, id, value));
    return b_.Add(prim::Constant{value}, {}, type);
  }

  absl::StatusOr<Id> Make(Id id) {
    const prim::Node& node = recipe_[id];
    std::vector<Id> operands;
    for (const Id operand : node.operands) {
      WELDNN_ASSIGN_OR_RETURN(operands.emplace_back(), Copy(operand));
    }
    if (node.Is<prim::MatMul>())
      return SpellProduct(b_, operands[0], operands[1]);
    return b_.Add(node.primitive, std::move(operands), node.type);
  }

  prim::Builder& b_;
  const prim::Graph recipe_;
  const int64_t least_bytes_;
  std::map<Id, Id> copies_;
};

}  // namespace

absl::StatusOr<DeferredPacking> DeferPacking(absl::Span<const Buffer> constants,
                                             const WeightStore& store,
                                             int64_t least_bytes) {
  auto recipes = store.Recipes();
  prim::Builder b;
  std::vector<Id> outputs;
  std::vector<Buffer> weights;
  for (const Buffer& constant : constants) {
    const auto entry = recipes.extract(constant.data());
    if (entry.empty()) continue;
    Deferrer deferrer(b, *entry.mapped(), least_bytes);
    if (deferrer.IsHeld(deferrer.root())) continue;
    WELDNN_ASSIGN_OR_RETURN(outputs.emplace_back(),
                            deferrer.Copy(deferrer.root()));
    weights.push_back(constant);
  }
  return DeferredPacking{std::move(b).Finish(std::move(outputs)),
                         std::move(weights)};
}

}  // namespace weldnn::passes
