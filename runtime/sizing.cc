#include "runtime/sizing.h"

#include <algorithm>
#include <iterator>
#include <memory>

#include "base/arithmetic.h"
#include "base/status.h"
#include "runtime/call_check.h"
#include "runtime/program_check.h"

namespace weldnn {
namespace {

using Values = absl::Span<const int64_t>;

Shape ShapeAt(const Formulas& formulas, Values values) {
  Shape shape(formulas.size());
  for (size_t i = 0; i < shape.size(); ++i) shape[i] = values[formulas[i]];
  return shape;
}

// The most that is alive in the arena at one step.
int64_t LiveBytes(const Program& program) {
  std::vector<int64_t> changes(program.steps.size() + 1);
  for (const auto& [offset, bytes, first, last] : program.blocks) {
    changes[first] += RoundUp(bytes, Buffer::kAlignment);
    changes[last + 1] -= RoundUp(bytes, Buffer::kAlignment);
  }
  int64_t bytes = 0;
  int64_t most = 0;
  for (const int64_t change : changes) most = std::max(most, bytes += change);
  return most;
}

}  // namespace

absl::StatusOr<Sizing> Sizing::Of(const Program& program,
                                  absl::Span<const Values> shapes) {
  Sizing sizing(program);
  WELDNN_ASSIGN_OR_RETURN(sizing.values_, CheckCall(program, shapes));
  if (!program.open) return sizing;

  const OpenSizes& open = *program.open;
  sizing.ports_.reserve(open.inputs.size() + open.outputs.size());
  for (size_t i = 0; i < open.inputs.size(); ++i) {
    sizing.ports_.push_back({program.inputs[i].type.data_type,
                             ShapeAt(open.inputs[i], sizing.values_)});
  }
  for (size_t i = 0; i < open.outputs.size(); ++i) {
    sizing.ports_.push_back({program.outputs[i].type.data_type,
                             ShapeAt(open.outputs[i], sizing.values_)});
  }
  if (const absl::Status status = CheckFigures(sizing); !status.ok())
    return At("the program cannot run at these sizes", status);
  return sizing;
}

Program Sizing::ToFixed() const {
  Program fixed = *program_;
  if (!is_open()) return fixed;
  SetFigures(values_, fixed);
  const auto sizes = std::make_shared<std::vector<int64_t>>(
      values_.begin(), values_.begin() + std::ssize(open().formulas.symbols));
  for (Step& step : fixed.steps) {
    for (Argument& argument : step.arguments) {
      if (argument.space != Argument::Space::kSymbols) continue;
      argument.space = Argument::Space::kConstant;
      argument.index = static_cast<int>(fixed.constants.size());
    }
  }
  fixed.constants.emplace_back(sizes, sizes->data(),
                               sizes->size() * sizeof(int64_t));
  fixed.open.reset();
  return fixed;
}

void SetFigures(Values values, Program& program) {
  const OpenSizes& open = *program.open;
  for (size_t i = 0; i < program.inputs.size(); ++i)
    program.inputs[i].type.shape = ShapeAt(open.inputs[i], values);
  for (size_t i = 0; i < program.outputs.size(); ++i)
    program.outputs[i].type.shape = ShapeAt(open.outputs[i], values);
  for (size_t i = 0; i < program.steps.size(); ++i) {
    const auto& [tasks, parallel, offsets, strides, result, flops, bytes] =
        open.steps[i];
    Step& step = program.steps[i];
    step.tasks = values[tasks];
    step.parallel = values[parallel] > 0;
    step.summary.result.shape = ShapeAt(result, values);
    step.summary.flops = values[flops];
    step.summary.bytes = values[bytes];
    for (size_t j = 0; j < step.arguments.size(); ++j) {
      step.arguments[j].offset = values[offsets[j]];
      step.arguments[j].stride = values[strides[j]];
    }
  }
  for (size_t i = 0; i < program.repeats.size(); ++i)
    program.repeats[i].count = values[open.turns[i]];
  for (size_t i = 0; i < program.blocks.size(); ++i) {
    program.blocks[i].offset = values[open.blocks[i].offset];
    program.blocks[i].bytes = values[open.blocks[i].bytes];
  }
  if (program.in_place && program.in_place->copy)
    program.in_place->copy = values[open.copy];
  program.arena_bytes = values[open.arena_bytes];
  program.scratch_bytes = values[open.scratch_bytes];
  program.live_bytes = std::min(LiveBytes(program), program.arena_bytes);
}

}  // namespace weldnn
