// A compiled graph as plain data: all that the runtime needs to run it.
//
// The figures of an open program are those at its hints, and are for people.
// A run takes them from `open`, through a Sizing.

#ifndef WELDNN_RUNTIME_PROGRAM_H_
#define WELDNN_RUNTIME_PROGRAM_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/constraint.h"
#include "base/cpu_features.h"
#include "base/value_type.h"
#include "runtime/formula_table.h"
#include "weldnn/buffer.h"
#include "weldnn/port.h"
#include "weldnn/tensor_type.h"

namespace weldnn {

// Where one of a kernel's tensors starts.
struct Argument {
  enum class Space : uint8_t {
    kInput,
    kOutput,
    kConstant,
    kWorkspace,
    kSymbols,  // Their values in this call, as int64.
  };
  Space space;
  int index = 0;       // Which input, output or constant.
  int64_t offset = 0;  // In bytes.
  int64_t stride = 0;  // Bytes further on with each turn of a Repeat.
};

// An operator that reads a step's result, and why it is no part of the step.
struct Unfused {
  std::string op;
  std::string reason;
};

// What a step does, for people.
struct StepSummary {
  std::string kind;                    // Its schedule, such as "conv".
  std::vector<std::string> operators;  // Such as "conv2d [stem]", "relu".
  TensorType result;                   // The largest that it stores.
  int64_t flops = 0;
  int64_t bytes = 0;  // The sizes of the tensors that it reads and writes.
  std::vector<int> sources;  // The steps whose results it reads.
  std::vector<Unfused> unfused;
  std::string why_floats;  // If it multiplies those of a quantized layer.
  // With Winograd's algorithm, the products that `flops` counts for each that
  // is done. Otherwise, and in older files, 0.
  float winograd_gain = 0;
};

// The part of the arena that one tensor has, and for how long.
struct Block {
  int64_t offset;
  int64_t bytes;
  int first_step;
  int last_step;  // Inclusive.
};

struct Step {
  int64_t entry = 0;  // Where its KernelFunction starts in the code.
  std::vector<Argument> arguments;
  int64_t tasks = 1;
  // False when the work is too little to be worth sharing between threads.
  bool parallel = false;
  // Whether subnormal numbers count as zero, in and out. Otherwise a step runs
  // in IEEE's default mode, whatever the caller's is.
  bool flush_subnormals = false;
  StepSummary summary;
};

// The steps [begin, end) run `count` times over.
struct Repeat {
  int begin;
  int end;
  int64_t count;
};

// An output that may be bound to the very memory of an input of its type.
struct InPlace {
  int input;
  int output;
  // Where the steps would overwrite what they have yet to read: the offset in
  // the arena that the input is then copied to.
  std::optional<int64_t> copy;
};

// An output that is an input with rows appended, along the last axis but one.
// Each of its matrices has room for more rows, and holds the input's when the
// run begins. The input's port is empty, and only gives its shape.
struct Growth {
  size_t input;
  size_t output;
};

// The formula behind each figure of an open program. Its lists run parallel to
// the program's.
struct OpenSizes {
  struct Step {
    Formula tasks = 0;
    Formula parallel = 0;  // True if positive.
    Formulas offsets;      // Of its arguments.
    Formulas strides;
    Formulas result;  // The shape in its summary.
    Formula flops = 0;
    Formula bytes = 0;
  };
  struct Block {
    Formula offset;
    Formula bytes;
  };
  // A Constraint.
  struct Condition {
    Formula left;
    Constraint::Relation relation;
    Formula right;
    Constraint::Kind kind;
    std::string reason;
  };
  // One that kernels index, stored or not, and that must be within the limits.
  struct Tensor {
    DataType data_type;
    Formulas shape;
  };

  FormulaTable formulas;
  std::vector<Condition> conditions;
  std::vector<Tensor> tensors;
  std::vector<Formulas> inputs;  // Each extent is a number or a symbol.
  std::vector<Formulas> outputs;
  std::vector<Step> steps;
  Formulas turns;  // Of the repeats.
  std::vector<Block> blocks;
  Formula copy = 0;  // Of InPlace, if it has one.
  Formula arena_bytes = 0;
  Formula scratch_bytes = 0;
};

struct Program {
  std::string target;  // Its name, for people.
  InstructionSet instructions;
  // Position-independent, with its read-only data; needs 64-byte alignment.
  std::vector<std::byte> code;
  std::vector<Buffer> constants;
  // As the caller sees them. No step touches one that is empty.
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::vector<Step> steps;
  std::vector<Repeat> repeats;  // In order, and never overlapping.
  std::optional<InPlace> in_place;

  // A workspace is the arena, then one scratch area for each thread. Both sizes
  // are multiples of 64.
  int64_t arena_bytes = 0;
  int64_t scratch_bytes = 0;
  // The most that is alive in the arena at once: no plan can be smaller.
  int64_t live_bytes = 0;
  std::vector<Block> blocks;  // For people.

  std::optional<OpenSizes> open;
};

// For people, with formulas where a program is open.
ValueType InputType(const Program& program, size_t input);
ValueType OutputType(const Program& program, size_t output);
ValueType ResultType(const Program& program, size_t step);
std::vector<Constraint> ConstraintsOf(const Program& program);

// The length of the longest list that a step takes.
inline int64_t MostArguments(const Program& program) {
  int64_t most = 0;
  for (const Step& step : program.steps)
    most = std::max(most, std::ssize(step.arguments));
  return most;
}

}  // namespace weldnn

#endif  // WELDNN_RUNTIME_PROGRAM_H_
