// All that a folder's loader runs, as plain data. It is a flow of stages, as in
// formats/onnx/flow/flow.h, and most models are just one stage.

#ifndef WELDNN_RUNTIME_WASM_PLAN_H_
#define WELDNN_RUNTIME_WASM_PLAN_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/dim.h"
#include "runtime/program.h"
#include "weldnn/tensor.h"

namespace weldnn::wasm {

// A tensor that passes between steps has one.
using Slot = int;
inline constexpr Slot kNoSlot = -1;

// As onnx::RunTimeIndices.
struct IndexCheck {
  std::string place;
  Dims sizes;
  bool is_guess = false;
};

// One of a stage's programs.
struct Variant {
  Program program;
  std::vector<Growth> growths;
  // With any, its last output holds the ranges of these.
  std::vector<IndexCheck> checks;
  // Whether it is only a quicker way for some of another's calls.
  bool is_shortcut = false;
};

struct Step;
struct Block {
  std::vector<Slot> inputs;
  std::vector<Step> steps;
  std::vector<Slot> outputs;
  std::string error;  // If it is run.
};

// A call runs the first variant that serves it.
struct Stage {
  std::vector<size_t> variants;
};

// Its input is the condition.
struct Branch {
  Block then;
  Block otherwise;
};

// The inputs and outputs are those of ONNX's Loop and of its body.
struct Loop {
  struct Stack {
    int64_t axis;  // Not negative.
    bool is_reversed;
    TensorType empty;  // The result of no trip.
  };
  Block body;
  std::vector<Stack> stacks;
};

struct Step {
  std::string place;
  std::variant<Stage, Branch, Loop> action;
  std::vector<Slot> inputs;
  std::vector<Slot> outputs;
  std::vector<Slot> spent;  // No later step reads these.
};

struct Plan {
  struct Port {
    std::string name;
    DataType data_type;
    std::optional<Dims> shape;  // Only an output may have no one rank.
    bool is_bool = false;  // Of an input: any byte but 0 is to be read as 1.
  };
  struct Constant {
    Slot slot;
    Tensor tensor;
  };

  std::vector<Port> inputs;
  std::vector<Port> outputs;
  Block main;
  std::vector<Constant> constants;
  std::vector<Variant> variants;

  // Whether it is one program of fixed sizes.
  bool is_fixed() const {
    return main.steps.size() == 1 && variants.size() == 1 &&
           std::holds_alternative<Stage>(main.steps[0].action) &&
           !variants[0].program.open;
  }
};

}  // namespace weldnn::wasm

#endif  // WELDNN_RUNTIME_WASM_PLAN_H_
