// A model that is cut into stages, wherever the way on depends on its data: at
// a branch, a loop, a routine, and a size that is computed.
//
// A stage is a model of its own, which is imported and compiled as any other
// once its inputs have come. So kernels know nothing of control flow, a tensor
// may have any rank or be empty, and a branch that is never taken costs
// nothing.

#ifndef WELDNN_FORMATS_ONNX_FLOW_FLOW_H_
#define WELDNN_FORMATS_ONNX_FLOW_FLOW_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"
#include "formats/onnx/model.h"
#include "formats/onnx/routines/routines.h"

namespace weldnn::onnx {

struct Flow {
  // Each of a run's data has one. All blocks see all of them.
  using Slot = int;
  static constexpr Slot kNoSlot = -1;  // For what is left out, or not read.

  struct Step;
  struct Block {
    std::vector<Slot> inputs;
    std::vector<Step> steps;
    std::vector<Slot> outputs;
    absl::Status status;  // An error only if it is run.
  };

  struct RunStage {
    size_t stage;
  };
  struct RunRoutine {
    const Routine* routine;
    NodeDef node;
    size_t state;  // Each has its own.
  };
  // Its input is the condition.
  struct Branch {
    Block then;
    Block otherwise;
  };
  // How a loop joins what one output of its body is in each trip.
  struct Stack {
    int64_t axis = 0;
    bool is_reversed = false;
    DeclaredPort entry;  // For a loop that makes no trip.
  };
  // The inputs and outputs are those of ONNX's Loop and of its body.
  struct Loop {
    Block body;
    std::vector<Stack> stacks;
  };

  struct Step {
    std::string place;
    std::variant<RunStage, RunRoutine, Branch, Loop> action;
    std::vector<Slot> inputs;
    std::vector<Slot> outputs;
    std::vector<Slot> spent;  // No later step reads these.
  };

  int64_t opset = 0;
  // Its inputs are the signature's, and then the optional ones.
  Block main;
  Slot slots = 0;
  std::vector<std::pair<Slot, TensorDef>> constants;
  // An input that is not one of the whole model's has only a name.
  std::vector<ModelDef> stages;
  size_t routines = 0;
};

// Nothing if one stage is all that it needs.
absl::StatusOr<std::optional<Flow>> CutIntoStages(const ModelDef& model);

}  // namespace weldnn::onnx

#endif  // WELDNN_FORMATS_ONNX_FLOW_FLOW_H_
