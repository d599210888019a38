#include "api/dynamic/recipe.h"

#include <algorithm>
#include <set>

#include "api/dynamic/resolve.h"
#include "base/status.h"
#include "graph/graph.h"
#include "weldnn/builder.h"

namespace weldnn::dynamic {
namespace {

// The extents as a tensor.
Operand ShapeTensor(GraphBuilder& b, const Dims& shape,
                    const std::string& label) {
  const TensorType type = {DataType::kUint32, {std::ssize(shape)}};
  if (shape.is_fixed()) return b.Constant(type, shape.numbers());
  std::vector<Operand> extents;
  for (const Dim& extent : shape)
    extents.push_back(b.Range(extent, 1, 1, {label}));
  return b.Cast(b.Concat(extents, 0, {label}), type.data_type, {label});
}

class Follower {
 public:
  explicit Follower(const Recipe& recipe)
      : recipe_(recipe),
        terms_(recipe.steps.back().end),
        operands_(terms_.size()) {}

  absl::StatusOr<Graph> Run(const PortTypes& inputs) {
    auto input = inputs.begin();
    for (const Recipe::Step& step : recipe_.steps) {
      if (const auto* call = std::get_if<MethodCall>(&step.action)) {
        WELDNN_RETURN_IF_ERROR(Call(*call, step));
      } else if (const auto* constant = std::get_if<Tensor>(&step.action)) {
        terms_[step.first_result] = Term::Of(*constant);
        operands_[step.first_result] = builder_.Constant(*constant);
      } else {
        const auto& [name, type] = *input++;
        terms_[step.first_result] = {type.data_type, type.shape};
        operands_[step.first_result] =
            builder_.Input(name, type.data_type, type.shape);
      }
      WELDNN_RETURN_IF_ERROR(builder_.status());
    }
    return Finish();
  }

 private:
  absl::Status Call(const MethodCall& call, const Recipe::Step& step) {
    const std::string place = call.method->Describe(call.label);
    assumptions_.set_place(place);
    absl::StatusOr<Resolved> resolved =
        resolver_.Resolve(call, terms_, step.decides_shapes);
    WELDNN_RETURN_IF_ERROR(At(place, resolved.status()));
    if (std::ssize(resolved->results) != step.end - step.first_result)
      return Invalid(place, ": has another number of results at these sizes");
    for (const Term& result : resolved->results)
      WELDNN_RETURN_IF_ERROR(At(place, LimitBytes(result)));
    std::ranges::copy(Emit(call, *resolved),
                      operands_.begin() + step.first_result);
    std::ranges::move(resolved->results, terms_.begin() + step.first_result);
    return absl::OkStatus();
  }

  absl::Status LimitBytes(const Term& term) {
    const ValueType type = term.type();
    if (type.is_fixed() || !limited_.insert(type.byte_size()).second ||
        assumptions_.DemandAtLeast(recipe_.max_tensor_bytes, type.byte_size(),
                                   "needs a result within the limit")) {
      return absl::OkStatus();
    }
    return Invalid(type, " is too large at these sizes");
  }

  std::vector<Operand> Emit(const MethodCall& call, Resolved& resolved) {
    if (call.method->kind == Method::Kind::kShape) {
      const Dims shape = builder_.ShapeOf(operands_[*call.operands[0]]);
      return {ShapeTensor(builder_, shape, call.label)};
    }
    std::vector<std::optional<Operand>> operands(resolved.operand_count);
    for (size_t i = 0; i < operands.size(); ++i) {
      if (call.operands[i]) operands[i] = operands_[*call.operands[i]];
    }
    return builder_.Apply(call.method->op, operands,
                          std::move(resolved.attributes), call.label);
  }

  absl::StatusOr<Graph> Finish() {
    NamedOperands outputs;
    for (const auto& [name, id] : recipe_.outputs)
      outputs.emplace_back(name, operands_[id]);
    WELDNN_ASSIGN_OR_RETURN(Graph graph, builder_.Build(outputs));
    const std::vector<Constraint>& assumed = assumptions_.constraints();
    graph.constraints.insert(graph.constraints.begin(), assumed.begin(),
                             assumed.end());
    for (const Constraint& constraint : graph.constraints) {
      if (constraint.HoldsAtHints()) continue;
      return Invalid(constraint.reason, ", but ", constraint.ToString(),
                     " does not hold");
    }
    return graph;
  }

  const Recipe& recipe_;
  GraphBuilder builder_;
  onnx::Assumptions assumptions_;
  Resolver resolver_{recipe_.max_tensor_bytes, &assumptions_};
  std::vector<Term> terms_;
  std::vector<Operand> operands_;
  std::set<Dim, DimOrder> limited_;
};

}  // namespace

PortTypes Recipe::Inputs() const {
  PortTypes inputs;
  for (const Step& step : steps) {
    if (const auto* input = std::get_if<Input>(&step.action))
      inputs.push_back(*input);
  }
  return inputs;
}

absl::StatusOr<Graph> Follow(const Recipe& recipe, const PortTypes& inputs) {
  return Follower(recipe).Run(inputs);
}

}  // namespace weldnn::dynamic
