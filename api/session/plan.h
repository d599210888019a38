// One of a session's programs: which calls it serves, and how they map onto it.

#ifndef WELDNN_API_SESSION_PLAN_H_
#define WELDNN_API_SESSION_PLAN_H_

#include <chrono>
#include <cstddef>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "api/cpp/internals.h"
#include "api/session/ports.h"
#include "formats/onnx/index_ranges.h"

namespace weldnn {

struct Plan {
  // What a call must give for an input.
  struct Guard {
    TensorType type;
    std::optional<Buffer> value;  // If that is built into the program.
  };
  struct Output {
    TensorType type;
    std::optional<size_t> port;  // Of the program. An empty tensor has none.
  };

  // By the session's numbers. An optional input that was left out has no guard.
  std::vector<std::optional<Guard>> guards;
  std::vector<Output> outputs;
  // The session's number for each input of the program.
  std::vector<size_t> inputs;
  std::vector<onnx::RunTimeIndices> indices;
  Internals::Compiled compiled;

  const Executable& executable() const {
    return Internals::ExecutableOf(compiled.graph);
  }

  bool Serves(const Feed& feed) const;

  struct Results {
    std::vector<Tensor> outputs;
    absl::Status indices;  // Not OK if one was out of range, and so clamped.
  };
  // With no `workspace`, the program's own serves. See Executable::Run.
  absl::StatusOr<Results> Run(
      const Feed& feed, absl::Span<std::byte> workspace,
      absl::Span<std::chrono::nanoseconds> step_times) const;
};

}  // namespace weldnn

#endif  // WELDNN_API_SESSION_PLAN_H_
