// Tries a sample in a process of its own, so that a crash or a hang is a result
// that can be shrunk like any other.

#ifndef WELDNN_TESTS_RANDOM_TRIAL_H_
#define WELDNN_TESTS_RANDOM_TRIAL_H_

#include <functional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "tests/random/sample.h"

namespace weldnn::test {

// One way to compile a sample and get its outputs.
struct Engine {
  std::string name;
  std::function<absl::StatusOr<std::vector<Tensor>>(const Sample&)> run;
};

// The verdict of `work`, or how its process ended.
absl::Status InOwnProcess(absl::FunctionRef<absl::Status()> work);

// Judge's verdict on the engine's outputs, or why there are none.
absl::Status Try(const Engine& engine, const Sample& sample,
                 const std::vector<Tensor>& expected);

bool IsFault(const absl::Status& verdict);

// A small sample that the engine fails on too.
Sample ShrinkFault(const Engine& engine, const Sample& sample);

}  // namespace weldnn::test

#endif  // WELDNN_TESTS_RANDOM_TRIAL_H_
