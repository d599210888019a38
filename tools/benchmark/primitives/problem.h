// One case of the benchmark, and how each library gets ready to run it.

#ifndef WELDNN_TOOLS_BENCHMARK_PRIMITIVES_PROBLEM_H_
#define WELDNN_TOOLS_BENCHMARK_PRIMITIVES_PROBLEM_H_

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "weldnn/context.h"

namespace weldnn::benchmark {

// Batch and group norm have a scale and a shift. Batch norm's inference is
// given its statistics, and local response goes across channels.
struct Problem {
  enum class Norm : uint8_t { kBatch, kGroup, kLocalResponse };
  enum class Pass : uint8_t { kInference, kTraining, kBackward };

  static constexpr double kEpsilon = 1e-5;
  static constexpr int64_t kGroups = 32;
  // AlexNet's window and power. Its alpha is so small that, with these inputs,
  // a wrong window would go unseen.
  static constexpr int64_t kSize = 5;
  static constexpr double kAlpha = 1;
  static constexpr double kBeta = 0.75;
  static constexpr double kK = 2;

  bool uses_global_stats() const {
    return norm == Norm::kBatch && pass == Pass::kInference;
  }
  // With the axes in the order of memory.
  TensorType src() const;

  Norm norm;
  Pass pass;
  bool channels_last;
  Shape nchw;
};

// Such as "batch/backward/nhwc/32x64x56x56".
absl::StatusOr<Problem> ParseProblem(std::string_view text);

// Every argument but the workspace: the same inputs each time, and zeros.
absl::StatusOr<NamedTensors> MakeArguments(const Problem& problem);

// Runs on the arguments that it was prepared with. To prepare a backward pass
// is also to run its forward pass.
struct Prepared {
  std::function<absl::Status()> run;
  std::string implementation;
};

absl::StatusOr<Prepared> PrepareWeldnn(const Problem& problem, int threads,
                                       NamedTensors& arguments);
absl::StatusOr<Prepared> PrepareOnednn(const Problem& problem, int threads,
                                       NamedTensors& arguments,
                                       const std::string& library);

}  // namespace weldnn::benchmark

#endif  // WELDNN_TOOLS_BENCHMARK_PRIMITIVES_PROBLEM_H_
