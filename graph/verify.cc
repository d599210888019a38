#include "graph/verify.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/status.h"
#include "ops/op_table.h"
#include "ops/validate.h"

namespace weldnn {
namespace {

// Validation casts a finite number to the operands' type, where it may overflow
// and would then not pass a second time.
Attributes AsGiven(const Node& node) {
  Attributes attributes = node.attributes;
  for (const AttributeInfo& info : InfoOf(node.op).attributes) {
    if (info.kind == AttributeKind::kDouble && attributes.Has(info.name) &&
        std::isinf(attributes.Float(info.name)))
      attributes.Set(info.name, Number(1));
  }
  return attributes;
}

size_t Count(const Attributes& attributes) {
  return attributes.entries().size() + attributes.open_entries().size();
}

class Verifier {
 public:
  explicit Verifier(const Graph& graph)
      : graph_(graph),
        defined_(graph.values.size()),
        serves_hints_(std::ranges::all_of(graph.constraints,
                                          &Constraint::HoldsAtHints)) {}

  absl::Status Run() && {
    for (ValueId id = 0; id < std::ssize(graph_.values); ++id) {
      const auto& [type, constant] = graph_.values[id];
      WELDNN_RETURN_IF_ERROR(type.CheckLimits());
      if (constant && type.byte_size() != constant->size())
        return Invalid("value ", id, " has data of another size than its type");
      defined_[id] = constant.has_value();
    }
    for (const NamedValue& input : graph_.inputs)
      WELDNN_RETURN_IF_ERROR(Define(input.value));
    for (const Node& node : graph_.nodes) {
      if (const absl::Status status = Check(node); !status.ok())
        return At(Describe(node.op, node.label), status);
    }
    for (const NamedValue& output : graph_.outputs)
      WELDNN_RETURN_IF_ERROR(Use(output.value));
    return absl::OkStatus();
  }

 private:
  bool Exists(ValueId id) const { return id >= 0 && id < std::ssize(defined_); }

  absl::Status Define(ValueId id) {
    if (!Exists(id)) return Invalid("value ", id, " does not exist");
    if (defined_[id]) return Invalid("value ", id, " is defined twice");
    defined_[id] = true;
    return absl::OkStatus();
  }

  absl::Status Use(ValueId id) const {
    if (Exists(id) && defined_[id]) return absl::OkStatus();
    return Invalid("value ", id, " is read before it is defined");
  }

  absl::Status Check(const Node& node) {
    std::vector<const ValueType*> operands;
    for (ValueId id : node.operands) {
      if (id != kNoValue) WELDNN_RETURN_IF_ERROR(Use(id));
      operands.push_back(id == kNoValue ? nullptr : &graph_.values[id].type);
    }
    std::vector<ValueType> results;
    for (ValueId id : node.results) {
      WELDNN_RETURN_IF_ERROR(Define(id));
      results.push_back(graph_.values[id].type);
    }
    // The one way beyond the table; see Node.
    if (node.op == Op::kLocalResponseNormalization && results.size() == 2)
      results.pop_back();
    if (node.op == Op::kLocalResponseNormalizationBackward &&
        operands.size() == 3)
      operands.pop_back();

    const OpInfo& info = InfoOf(node.op);
    if (!info.takes_list() && operands.size() != info.operands.size())
      return Invalid("it lacks a place for each operand of the table");
    Attributes attributes = AsGiven(node);
    std::vector<Constraint> demands;
    WELDNN_ASSIGN_OR_RETURN(const std::vector<ValueType> inferred,
                            Validate(node.op, operands, attributes, demands));
    if (Count(attributes) != Count(node.attributes))
      return Invalid("its attributes are not complete");
    if (!std::ranges::equal(
            inferred, results,
            [&](const auto& a, const auto& b) { return Agree(a, b); }))
      return Invalid("its results have other types than its operands give");
    for (const Constraint& demand : demands) {
      if (serves_hints_ && !demand.HoldsAtHints())
        return Invalid("no constraint says that ", demand.ToString());
    }
    return absl::OkStatus();
  }

  // Formulas that the constraints make equal may differ, so the hints serve as
  // a sample, if they are a call that the graph takes.
  bool Agree(const ValueType& a, const ValueType& b) const {
    const auto agree = [&](const Dim& x, const Dim& y) {
      if (x == y) return true;
      if (serves_hints_) return Hint(x) == Hint(y);
      return !Constraint{x, Constraint::Relation::kEqual, y}.IsImpossible();
    };
    return a.data_type == b.data_type &&
           std::ranges::equal(a.shape, b.shape, agree);
  }

  const Graph& graph_;
  std::vector<bool> defined_;
  bool serves_hints_;
};

}  // namespace

absl::Status Verify(const Graph& graph) { return Verifier(graph).Run(); }

}  // namespace weldnn
