// A graph and values for its inputs.

#ifndef WELDNN_TESTS_RANDOM_SAMPLE_H_
#define WELDNN_TESTS_RANDOM_SAMPLE_H_

#include <map>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "base/dim.h"
#include "base/value_type.h"
#include "graph/graph.h"
#include "weldnn/tensor.h"

namespace weldnn::test {

struct Sample {
  Graph graph;  // If it is open, the inputs give its sizes.
  std::map<std::string, Tensor> data;  // By the inputs' names.

  // In the graph's order.
  std::vector<Tensor> inputs() const;
  // Unless `shape` gives it open extents, it has the tensor's.
  ValueId AddInput(const Tensor& tensor, const Dims& shape = {});
  absl::StatusOr<Sizes> sizes() const;
  // With its sizes as numbers, if the graph serves them.
  absl::StatusOr<Sample> Fixed() const;
};

// The types of the node's results. Completes its attributes, and adds its
// demands to the graph's.
absl::StatusOr<std::vector<ValueType>> ValidateNode(Graph& graph, Node& node);

// These three take fixed graphs.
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
