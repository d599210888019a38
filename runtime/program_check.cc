#include "runtime/program_check.h"

#include <algorithm>
#include <iterator>
#include <set>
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

bool IsInArena(const Program& program, int64_t offset, int64_t bytes) {
  return IsBelow(offset, program.arena_bytes) &&
         IsBelow(bytes, program.arena_bytes - offset + 1);
}

absl::Status CheckPorts(const std::vector<Port>& ports) {
  std::set<std::string_view> names;
  for (const Port& port : ports) {
    WELDNN_RETURN_IF_ERROR(CheckLimits(port.type));
    if (!names.insert(port.name).second)
      return Invalid("two ports have one name");
  }
  return absl::OkStatus();
}

// Of what the argument points into, or 0 if there is no such thing.
int64_t BytesOf(const Program& program, const Argument& argument) {
  const auto has = [&](const auto& items) {
    return IsBelow(argument.index, std::ssize(items));
  };
  const auto port = [&](const std::vector<Port>& ports) {
    return has(ports) ? ports[argument.index].type.byte_size() : 0;
  };
  switch (argument.space) {
    case Argument::Space::kInput:
      return port(program.inputs);
    case Argument::Space::kOutput:
      return port(program.outputs);
    case Argument::Space::kConstant:
      return has(program.constants) ? program.constants[argument.index].size()
                                    : 0;
    case Argument::Space::kWorkspace:
      break;
  }
  return program.arena_bytes;
}

bool IsSound(const Program& program, const Step& step, int64_t turns) {
  const auto stays_inside = [&](const Argument& argument) {
    const int64_t bytes = BytesOf(program, argument);
    const Checked last = Checked(argument.stride) * (turns - 1);
    return IsBelow(argument.offset, bytes) &&
           IsBelow((last + argument.offset).value().value_or(-1), bytes);
  };
  const auto is_step = [&](int source) {
    return IsBelow(source, std::ssize(program.steps));
  };
  return IsBelow(step.entry, std::ssize(program.code)) && step.tasks >= 0 &&
         std::ranges::all_of(step.arguments, stays_inside) &&
         std::ranges::all_of(step.summary.sources, is_step);
}

bool IsSound(const Program& program, const InPlace& pair) {
  if (!IsBelow(pair.input, std::ssize(program.inputs)) ||
      !IsBelow(pair.output, std::ssize(program.outputs)))
    return false;
  const TensorType& type = program.inputs[pair.input].type;
  return type == program.outputs[pair.output].type &&
         (!pair.copy || IsInArena(program, *pair.copy, type.byte_size()));
}

}  // namespace

absl::Status CheckProgram(const Program& program) {
  WELDNN_RETURN_IF_ERROR(CheckPorts(program.inputs));
  WELDNN_RETURN_IF_ERROR(CheckPorts(program.outputs));
  if (!IsAreaSize(program.arena_bytes) || !IsAreaSize(program.scratch_bytes) ||
      !IsAreaSize(program.live_bytes))
    return Invalid("the workspace has an impossible size");

  const int64_t steps = std::ssize(program.steps);
  std::vector<int64_t> turns(steps, 1);
  int next = 0;
  for (const auto& [begin, end, count] : program.repeats) {
    if (begin < next || end < begin || end > steps || count < 1)
      return Invalid("a repeat is out of range");
    std::fill(turns.begin() + begin, turns.begin() + end, count);
    next = end;
  }
  for (int64_t i = 0; i < steps; ++i) {
    if (!IsSound(program, program.steps[i], turns[i]))
      return Invalid("step ", i, " refers to something that is not there");
  }
  if (program.in_place && !IsSound(program, *program.in_place))
    return Invalid("the ports that may share memory do not fit");
  for (const Block& block : program.blocks) {
    if (!IsInArena(program, block.offset, block.bytes) ||
        !IsBelow(block.last_step, steps) ||
        !IsBelow(block.first_step, block.last_step + 1))
      return Invalid("the workspace's plan is out of range");
  }
  return absl::OkStatus();
}

}  // namespace weldnn
