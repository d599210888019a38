// A program's figures at the sizes of one call.

#ifndef WELDNN_RUNTIME_SIZING_H_
#define WELDNN_RUNTIME_SIZING_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "runtime/program.h"

namespace weldnn {

// Refers to its program. That of a fixed program allocates nothing.
class Sizing {
 public:
  // The figures that the program states: for an open one, those at its hints,
  // with which it cannot run.
  explicit Sizing(const Program& program) : program_(&program) {}

  // `shapes` has one for each of the program's inputs, in order. All that a run
  // relies on is checked here. Errors name the input and the dimension, and are
  // kInvalidArgument unless NeedsAnotherProgram.
  static absl::StatusOr<Sizing> Of(
      const Program& program,
      absl::Span<const absl::Span<const int64_t>> shapes);

  const Program& program() const { return *program_; }
  bool can_run() const { return !program_->open || is_open(); }

  const TensorType& input(size_t i) const {
    return is_open() ? ports_[i] : program_->inputs[i].type;
  }
  const TensorType& output(size_t i) const {
    return is_open() ? ports_[program_->inputs.size() + i]
                     : program_->outputs[i].type;
  }

  // The value of each formula, starting with the symbols.
  absl::Span<const int64_t> values() const { return values_; }

  int64_t arena_bytes() const {
    return is_open() ? values_[open().arena_bytes] : program_->arena_bytes;
  }
  int64_t scratch_bytes() const {
    return is_open() ? values_[open().scratch_bytes] : program_->scratch_bytes;
  }
  // Only of a program that has an InPlace::copy.
  int64_t copy_offset() const {
    return is_open() ? values_[open().copy] : *program_->in_place->copy;
  }
  int64_t turns(size_t repeat) const {
    return is_open() ? values_[open().turns[repeat]]
                     : program_->repeats[repeat].count;
  }
  int64_t tasks(size_t step) const {
    return is_open() ? values_[open().steps[step].tasks]
                     : program_->steps[step].tasks;
  }
  bool is_parallel(size_t step) const {
    return is_open() ? values_[open().steps[step].parallel] > 0
                     : program_->steps[step].parallel;
  }
  Argument argument(size_t step, size_t i) const {
    Argument argument = program_->steps[step].arguments[i];
    if (is_open()) {
      argument.offset = values_[open().steps[step].offsets[i]];
      argument.stride = values_[open().steps[step].strides[i]];
    }
    return argument;
  }

  // A fixed program that does what the open one does at these sizes, for
  // reports and tests.
  Program ToFixed() const;

 private:
  bool is_open() const { return !values_.empty(); }
  const OpenSizes& open() const { return *program_->open; }

  const Program* program_;
  std::vector<int64_t> values_;
  std::vector<TensorType> ports_;  // The inputs, then the outputs.
};

// Whether Sizing::Of failed only for what the program assumes: a guard, a rank,
// an extent that is a number, that axes with one symbol are equal, or that an
// open extent is not 0. Where there can be no other, the message serves as the
// caller's error.
inline bool NeedsAnotherProgram(const absl::Status& status) {
  return absl::IsFailedPrecondition(status);
}

// Sets the figures that an open program states to its formulas' `values`.
void SetFigures(absl::Span<const int64_t> values, Program& program);

}  // namespace weldnn

#endif  // WELDNN_RUNTIME_SIZING_H_
