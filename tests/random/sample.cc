#include "tests/random/sample.h"

#include <algorithm>
#include <cmath>

#include "base/status.h"
#include "graph/reference/evaluate.h"
#include "graph/sizes.h"
#include "ops/validate.h"

namespace weldnn::test {

std::vector<Tensor> Sample::inputs() const {
  std::vector<Tensor> tensors;
  for (const NamedValue& input : graph.inputs)
    tensors.push_back(data.at(input.name));
  return tensors;
}

ValueId Sample::AddInput(const Tensor& tensor, const Dims& shape) {
  const auto id = static_cast<ValueId>(graph.values.size());
  const std::string name = "x" + std::to_string(data.size());
  graph.values.push_back({tensor.type});
  if (!shape.is_fixed()) graph.values.back().type.shape = shape;
  graph.inputs.push_back({name, id});
  data.emplace(name, tensor);
  return id;
}

absl::StatusOr<Sizes> Sample::sizes() const {
  std::vector<TensorType> types;
  for (const Tensor& input : inputs()) types.push_back(input.type);
  return SizesOfCall(graph, types);
}

absl::StatusOr<Sample> Sample::Fixed() const {
  WELDNN_ASSIGN_OR_RETURN(const Sizes given, sizes());
  WELDNN_ASSIGN_OR_RETURN(Graph fixed, AtSizes(graph, given));
  return Sample{std::move(fixed), data};
}

absl::StatusOr<std::vector<ValueType>> ValidateNode(Graph& graph, Node& node) {
  std::vector<const ValueType*> types;
  for (const ValueId id : node.operands)
    types.push_back(id == kNoValue ? nullptr : &graph.values[id].type);
  return Validate(node.op, types, node.attributes, graph.constraints);
}

void EvaluateNode(const Graph& graph, const Node& node,
                  std::vector<Tensor>& tensors) {
  std::vector<const Tensor*> operands;
  for (const ValueId id : node.operands)
    operands.push_back(id == kNoValue ? nullptr : &tensors[id]);
  const std::vector<Tensor> results =
      EvaluateReferenceNode(graph, node, operands).value();
  for (size_t i = 0; i < results.size(); ++i)
    tensors[node.results[i]] = results[i];
}

std::vector<Tensor> LeavesOf(const Sample& sample) {
  std::vector<Tensor> tensors;
  for (const Value& value : sample.graph.values)
    tensors.push_back({value.type.fixed(), value.constant.value_or(Buffer())});
  for (const auto& [name, id] : sample.graph.inputs)
    tensors[id] = sample.data.at(name);
  return tensors;
}

std::vector<Tensor> EvaluateAll(const Sample& sample) {
  std::vector<Tensor> tensors = LeavesOf(sample);
  for (const Node& node : sample.graph.nodes)
    EvaluateNode(sample.graph, node, tensors);
  return tensors;
}

Tensor MakeTensor(const TensorType& type,
                  absl::FunctionRef<Number(int64_t)> element) {
  Tensor tensor = Tensor::Zeros(type).value();
  const int64_t count = type.element_count();
  for (int64_t i = 0; i < count; ++i) tensor.Set(i, element(i));
  return tensor;
}

bool IsDull(const Tensor& tensor) {
  const int64_t count = tensor.type.element_count();
  // A number that nearly all elements have is their median.
  std::vector<double> numbers;
  for (int64_t i = 0; i < count; ++i) {
    if (const auto x = tensor.Get(i).As<double>(); !std::isnan(x))
      numbers.push_back(x);
  }
  if (numbers.empty()) return true;
  const auto middle = numbers.begin() + std::ssize(numbers) / 2;
  std::ranges::nth_element(numbers, middle);
  if (count == 1) return *middle == 0;
  const int64_t others =
      std::ssize(numbers) - std::ranges::count(numbers, double{*middle});
  return others * 10 < count;
}

}  // namespace weldnn::test
