// The calls that a page has made of its builder. Unlike a Graph, they say what
// to do at every size: there a rank may differ, or an open extent broadcast.

#ifndef WELDNN_API_DYNAMIC_RECIPE_H_
#define WELDNN_API_DYNAMIC_RECIPE_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"
#include "api/driver/driver.h"
#include "api/dynamic/methods.h"
#include "weldnn/attributes.h"
#include "weldnn/graph.h"
#include "weldnn/tensor.h"

namespace weldnn::dynamic {

// Operands are numbered in the order in which they were made.
using OperandId = int64_t;

struct MethodCall {
  const Method* method;
  std::vector<std::optional<OperandId>> operands;  // In the method's order.
  Attributes attributes;
  std::string label;
};

struct Recipe {
  using Input = PortTypes::value_type;
  struct Step {
    std::variant<Input, Tensor, MethodCall> action;
    OperandId first_result;
    OperandId end;
    bool decides_shapes = false;  // One of its results does, by its elements.
  };

  PortTypes Inputs() const;

  std::vector<Step> steps;
  std::vector<std::pair<std::string, OperandId>> outputs;
  int64_t max_tensor_bytes;
};

// The graph for the calls that are like the one at the hints of `inputs`, which
// are the recipe's, but with hints or numbers. Fails if that call is in error,
// or if an open extent broadcasts in it.
absl::StatusOr<Graph> Follow(const Recipe& recipe, const PortTypes& inputs);

}  // namespace weldnn::dynamic

#endif  // WELDNN_API_DYNAMIC_RECIPE_H_
