// One of a session's programs: which calls it serves, and how they map onto it.

#ifndef WELDNN_API_SESSION_PLAN_H_
#define WELDNN_API_SESSION_PLAN_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "api/cpp/internals.h"
#include "api/session/ports.h"
#include "runtime/executable.h"
#include "runtime/sizing.h"

namespace weldnn {

struct Plan {
  Internals::Compiled compiled;
  // The session's number for each input of the program, but for those that
  // `elements` stand for. It serves only calls that give just these.
  std::vector<size_t> inputs;
  // Those whose values are built into it, by the session's numbers.
  std::vector<std::pair<size_t, Buffer>> values;
  // One of an input whose integers decide shapes. Unless it is a number here,
  // it gives the program one more input, of [0, its magnitude].
  struct Element {
    size_t input;
    int64_t index;
    bool is_open;
    int64_t number;  // If it is open, just its sign.
  };
  std::vector<Element> elements;
  std::vector<Growth> growths;  // By the program's ports; see Interface.
  bool guesses = false;         // Then `check_indices` may void its results.
  std::vector<Traits> output_traits;
  // The program's outputs are the session's. With this, it has one more, which
  // tells whether an index was out of range.
  std::function<absl::Status(const Sizing&, const int64_t* ranges)>
      check_indices;

  static absl::StatusOr<Plan> Of(Internals::Compiled compiled,
                                 const Ports& ports,
                                 std::vector<Element> elements = {},
                                 std::vector<Growth> growths = {});

  const Executable& executable() const {
    return Internals::ExecutableOf(compiled.graph);
  }
  const Program& program() const { return executable().program(); }

  // Whether the call has its inputs, data types and values.
  bool Takes(const Feed& feed) const;
  // These two are for a call that it takes. The first is the quicker way to ask
  // a fixed program.
  bool HasShapesOf(const Feed& feed) const;
  absl::StatusOr<Sizing> SizingOf(const Feed& feed, int64_t room = 1) const;

  struct Results {
    std::vector<Tensor> outputs;
    absl::Status indices;  // Not OK if one was out of range, and so clamped.
  };
  // With no `workspace`, the program's own serves. See Executable::Run.
  absl::StatusOr<Results> Run(const Feed& feed, const Sizing& sizing,
                              absl::Span<std::byte> workspace,
                              StepObserver* observer) const;
};

}  // namespace weldnn

#endif  // WELDNN_API_SESSION_PLAN_H_
