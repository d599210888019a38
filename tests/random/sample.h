// A graph and values for its inputs.

#ifndef WELDNN_TESTS_RANDOM_SAMPLE_H_
#define WELDNN_TESTS_RANDOM_SAMPLE_H_

#include <map>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "graph/graph.h"
#include "weldnn/tensor.h"

namespace weldnn::test {

struct Sample {
  Graph graph;
  std::map<std::string, Tensor> data;  // By the inputs' names.

  // In the graph's order.
  std::vector<Tensor> inputs() const;
  ValueId AddInput(const Tensor& tensor);
};

// The types of the node's results. Completes its attributes.
absl::StatusOr<std::vector<TensorType>> ValidateNode(const Graph& graph,
                                                     Node& node);

// Fills in the node's results among `tensors`, which go by ValueId.
void EvaluateNode(const Graph& graph, const Node& node,
                  std::vector<Tensor>& tensors);

// A tensor for each value: the inputs and constants alone, or all.
std::vector<Tensor> LeavesOf(const Sample& sample);
std::vector<Tensor> EvaluateAll(const Sample& sample);

Tensor MakeTensor(const TensorType& type,
                  absl::FunctionRef<Number(int64_t index)> element);

// Whether nearly all elements are one number, such as 0, or are NaN. A wrong
// result could easily match them.
bool IsDull(const Tensor& tensor);

}  // namespace weldnn::test

#endif  // WELDNN_TESTS_RANDOM_SAMPLE_H_
