#include "runtime/program.h"

namespace weldnn {

ValueType InputType(const Program& program, size_t input) {
  const TensorType& type = program.inputs[input].type;
  if (!program.open) return type;
  return {type.data_type,
          program.open->formulas.ToDims(program.open->inputs[input])};
}

ValueType OutputType(const Program& program, size_t output) {
  const TensorType& type = program.outputs[output].type;
  if (!program.open) return type;
  return {type.data_type,
          program.open->formulas.ToDims(program.open->outputs[output])};
}

ValueType ResultType(const Program& program, size_t step) {
  const TensorType& type = program.steps[step].summary.result;
  if (!program.open) return type;
  return {type.data_type,
          program.open->formulas.ToDims(program.open->steps[step].result)};
}

std::vector<Constraint> ConstraintsOf(const Program& program) {
  if (!program.open) return {};
  const FormulaTable& formulas = program.open->formulas;
  std::vector<Constraint> constraints;
  for (const auto& [left, relation, right, kind, reason] :
       program.open->conditions) {
    constraints.push_back(
        {formulas.ToDim(left), relation, formulas.ToDim(right), kind, reason});
  }
  return constraints;
}

}  // namespace weldnn
