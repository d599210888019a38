#include "runtime/program_check.h"

#include <algorithm>
#include <iterator>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/arithmetic.h"
#include "base/status.h"

namespace weldnn {
namespace {

// Beyond any memory, and small enough that no sum of a workspace overflows.
constexpr int64_t kMaxAreaBytes = int64_t{1} << 48;

bool IsBelow(int64_t value, int64_t end) { return value >= 0 && value < end; }

bool IsAreaSize(int64_t bytes) {
  return IsBelow(bytes, kMaxAreaBytes) && bytes % Buffer::kAlignment == 0;
}

bool IsInArena(const Sizing& sizing, int64_t offset, int64_t bytes) {
  return IsBelow(offset, sizing.arena_bytes()) &&
         IsBelow(bytes, sizing.arena_bytes() - offset + 1);
}

// As CheckLimits, but it may be empty.
absl::Status CheckPortType(const TensorType& type) {
  Checked bits = BitWidth(type.data_type);
  bool is_in_range = type.rank() <= kMaxRank;
  for (const int64_t extent : type.shape) {
    bits = bits * extent;
    is_in_range = is_in_range && IsBelow(extent, kMaxDimension + 1);
  }
  return is_in_range && bits.value() == 0 ? absl::OkStatus()
                                          : CheckLimits(type);
}

absl::Status CheckPorts(const std::vector<Port>& ports) {
  std::set<std::string_view> names;
  for (const Port& port : ports) {
    WELDNN_RETURN_IF_ERROR(CheckPortType(port.type));
    if (!names.insert(port.name).second)
      return Invalid("two ports have one name");
  }
  return absl::OkStatus();
}

// Of what the argument points into.
int64_t BytesOf(const Sizing& sizing, const Argument& argument) {
  const Program& program = sizing.program();
  switch (argument.space) {
    case Argument::Space::kInput:
      return sizing.input(argument.index).byte_size();
    case Argument::Space::kOutput:
      return sizing.output(argument.index).byte_size();
    case Argument::Space::kConstant:
      return program.constants[argument.index].size();
    case Argument::Space::kSymbols:
      return std::ssize(program.open->formulas.symbols) *
             int64_t{sizeof(int64_t)};
    case Argument::Space::kWorkspace:
      break;
  }
  return sizing.arena_bytes();
}

absl::Status BadStep(size_t step) {
  return Invalid("step ", step, " refers to something that is not there");
}

bool StaysInside(const Sizing& sizing, size_t step, int64_t turns) {
  const size_t count = sizing.program().steps[step].arguments.size();
  for (size_t i = 0; i < count; ++i) {
    const Argument argument = sizing.argument(step, i);
    const int64_t bytes = BytesOf(sizing, argument);
    const Checked last = Checked(argument.stride) * (turns - 1);
    if (!IsBelow(argument.offset, bytes) ||
        !IsBelow((last + argument.offset).value().value_or(-1), bytes))
      return false;
  }
  return sizing.tasks(step) >= 0;
}

absl::Status CheckSteps(const Sizing& sizing) {
  const Program& program = sizing.program();
  int step = 0;
  const auto check_up_to = [&](int64_t end, int64_t turns) {
    for (; step < end; ++step) {
      if (!StaysInside(sizing, step, turns)) return BadStep(step);
    }
    return absl::OkStatus();
  };
  for (size_t i = 0; i < program.repeats.size(); ++i) {
    if (sizing.turns(i) < 1) return Invalid("a repeat is out of range");
    WELDNN_RETURN_IF_ERROR(check_up_to(program.repeats[i].begin, 1));
    WELDNN_RETURN_IF_ERROR(
        check_up_to(program.repeats[i].end, sizing.turns(i)));
  }
  return check_up_to(std::ssize(program.steps), 1);
}

bool Fits(const Sizing& sizing, const InPlace& pair) {
  const TensorType& type = sizing.input(pair.input);
  return type == sizing.output(pair.output) &&
         (!pair.copy ||
          IsInArena(sizing, sizing.copy_offset(), type.byte_size()));
}

bool BlocksAreInArena(const Sizing& sizing) {
  const Program& program = sizing.program();
  if (!program.open) {
    return std::ranges::all_of(program.blocks, [&](const Block& block) {
      return IsInArena(sizing, block.offset, block.bytes);
    });
  }
  return std::ranges::all_of(
      program.open->blocks, [&](const OpenSizes::Block& block) {
        return IsInArena(sizing, sizing.values()[block.offset],
                         sizing.values()[block.bytes]);
      });
}

// Whether each figure has a formula, and each formula is in the table.
bool IsSound(const Program& program, const OpenSizes& open) {
  const FormulaTable& table = open.formulas;
  const auto has = [&](Formula x) { return IsBelow(x, table.size()); };
  const auto has_all = [&](const Formulas& formulas, size_t count) {
    return formulas.size() == count && std::ranges::all_of(formulas, has);
  };
  const auto fits_output = [&](const Port& port, const Formulas& shape) {
    return has_all(shape, port.type.shape.size());
  };
  const auto fits_input = [&](const Port& port, const Formulas& shape) {
    return fits_output(port, shape) &&
           std::ranges::equal(
               port.type.shape, shape, [&](int64_t extent, Formula x) {
                 const FormulaTable::Row* row = table.RowOf(x);
                 return row == nullptr || (row->kind == FormulaTable::kNumber &&
                                           row->number == extent);
               });
  };
  const auto fits_step = [&](const Step& step, const OpenSizes::Step& x) {
    return has(x.tasks) && has(x.parallel) && has(x.flops) && has(x.bytes) &&
           has_all(x.offsets, step.arguments.size()) &&
           has_all(x.strides, step.arguments.size()) &&
           has_all(x.result, step.summary.result.shape.size());
  };
  const auto fits_block = [&](const Block&, const OpenSizes::Block& x) {
    return has(x.offset) && has(x.bytes);
  };
  const auto has_condition = [&](const OpenSizes::Condition& x) {
    return has(x.left) && has(x.right);
  };
  const auto has_tensor = [&](const OpenSizes::Tensor& x) {
    return std::ranges::all_of(x.shape, has);
  };
  return table.IsSound() && has(open.copy) && has(open.arena_bytes) &&
         has(open.scratch_bytes) &&
         has_all(open.turns, program.repeats.size()) &&
         std::ranges::all_of(open.conditions, has_condition) &&
         std::ranges::all_of(open.tensors, has_tensor) &&
         std::ranges::equal(program.inputs, open.inputs, fits_input) &&
         std::ranges::equal(program.outputs, open.outputs, fits_output) &&
         std::ranges::equal(program.steps, open.steps, fits_step) &&
         std::ranges::equal(program.blocks, open.blocks, fits_block);
}

// Whether what an argument names is there, at whatever size.
bool Exists(const Program& program, const Argument& argument) {
  switch (argument.space) {
    case Argument::Space::kInput:
      return IsBelow(argument.index, std::ssize(program.inputs));
    case Argument::Space::kOutput:
      return IsBelow(argument.index, std::ssize(program.outputs));
    case Argument::Space::kConstant:
      return IsBelow(argument.index, std::ssize(program.constants));
    case Argument::Space::kSymbols:
      return program.open.has_value();
    case Argument::Space::kWorkspace:
      break;
  }
  return true;
}

bool IsSound(const Program& program, const Step& step) {
  const auto exists = [&](const Argument& x) { return Exists(program, x); };
  const auto is_step = [&](int source) {
    return IsBelow(source, std::ssize(program.steps));
  };
  return IsBelow(step.entry, std::ssize(program.code)) &&
         std::ranges::all_of(step.arguments, exists) &&
         std::ranges::all_of(step.summary.sources, is_step);
}

absl::Status BadArea() {
  return Invalid("the workspace has an impossible size");
}
absl::Status BadPair() {
  return Invalid("the ports that may share memory do not fit");
}
absl::Status BadPlan() {
  return Invalid("the workspace's plan is out of range");
}

}  // namespace

absl::Status CheckProgram(const Program& program) {
  WELDNN_RETURN_IF_ERROR(CheckPorts(program.inputs));
  WELDNN_RETURN_IF_ERROR(CheckPorts(program.outputs));
  if (!IsAreaSize(program.arena_bytes) || !IsAreaSize(program.scratch_bytes) ||
      !IsAreaSize(program.live_bytes))
    return BadArea();

  const int64_t steps = std::ssize(program.steps);
  int next = 0;
  for (const auto& [begin, end, count] : program.repeats) {
    if (begin < next || end < begin || end > steps || count < 1)
      return Invalid("a repeat is out of range");
    next = end;
  }
  for (int64_t i = 0; i < steps; ++i) {
    if (!IsSound(program, program.steps[i])) return BadStep(i);
  }
  if (const std::optional<InPlace>& pair = program.in_place;
      pair && (!IsBelow(pair->input, std::ssize(program.inputs)) ||
               !IsBelow(pair->output, std::ssize(program.outputs))))
    return BadPair();
  for (const Block& block : program.blocks) {
    if (!IsBelow(block.offset, kMaxAreaBytes) ||
        !IsBelow(block.bytes, kMaxAreaBytes) ||
        !IsBelow(block.last_step, steps) ||
        !IsBelow(block.first_step, block.last_step + 1))
      return BadPlan();
  }

  if (!program.open) return CheckFigures(Sizing(program));
  return IsSound(program, *program.open)
             ? absl::OkStatus()
             : Invalid("the formulas of its sizes are malformed");
}

absl::Status CheckFigures(const Sizing& sizing) {
  if (!IsAreaSize(sizing.arena_bytes()) || !IsAreaSize(sizing.scratch_bytes()))
    return BadArea();
  WELDNN_RETURN_IF_ERROR(CheckSteps(sizing));
  if (const std::optional<InPlace>& pair = sizing.program().in_place;
      pair && !Fits(sizing, *pair))
    return BadPair();
  return BlocksAreInArena(sizing) ? absl::OkStatus() : BadPlan();
}

}  // namespace weldnn
