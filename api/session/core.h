// A Session, with what the CLI and Python need beyond its public calls.
//
// A call runs the first of the session's plans that serves it. If none does, it
// takes its turn at the compiler, while calls that have their plan go on.

#ifndef WELDNN_API_SESSION_CORE_H_
#define WELDNN_API_SESSION_CORE_H_

#include <atomic>
#include <chrono>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <vector>

#include "absl/status/statusor.h"
#include "api/driver/driver.h"
#include "api/driver/shared_parts.h"
#include "api/session/plan.h"
#include "api/session/ports.h"
#include "api/session/source.h"

namespace weldnn {

class SessionCore {
 public:
  struct Settings {
    SessionOptions options;
    // For compiling. Left out, as many as the context has.
    std::optional<int> compile_threads;
    std::function<absl::Status(const Progress&)> on_progress;
    // If it is set, an index out of range goes here, and is no error.
    std::function<void(const absl::Status&)> on_bad_index;
  };

  static absl::StatusOr<std::unique_ptr<SessionCore>> Open(
      const Context& context, Source source, Settings settings);

  const Context& context() const { return context_; }
  const ModelSignature& signature() const { return source_.signature; }
  const Ports& ports() const { return *ports_; }

  // What a call ran, and how long each step took.
  struct Trace {
    std::shared_ptr<const Plan> plan;
    std::vector<std::chrono::nanoseconds> step_times;
  };
  // Gives all the outputs.
  absl::StatusOr<std::vector<Tensor>> Run(absl::Span<const InputView> inputs,
                                          Trace* trace = nullptr);

  // The latest first.
  std::vector<std::shared_ptr<const Plan>> plans() const;

 private:
  using PlanPointer = std::shared_ptr<const Plan>;
  using Guards = std::vector<std::optional<Plan::Guard>>;

  SessionCore(Context context, Source source, Settings settings);

  absl::Status CompileIfFixed();
  PlanPointer FindPlan(const Feed& feed);
  absl::StatusOr<PlanPointer> MakePlan(const Feed& feed);
  // `value_of` gives an input by its number.
  absl::StatusOr<onnx::Specialization> Specialize(
      const Guards& guards,
      absl::FunctionRef<std::optional<Tensor>(size_t)> value_of) const;
  absl::StatusOr<Internals::Compiled> Compile(const Graph& graph, bool shares);
  absl::StatusOr<PlanPointer> AddPlan(Guards guards,
                                      Internals::Compiled compiled,
                                      const onnx::Specialization& graph);
  absl::Status CheckNotStopped() const;

  absl::StatusOr<Buffer> BorrowWorkspace(int64_t bytes);

  const Context context_;
  const Settings settings_;
  Source source_;
  std::optional<Ports> ports_;

  // The ProcessGeneration of the call whose turn it is to compile, or 0.
  std::atomic<uint32_t> compiling_in_ = 0;
  SharedParts shared_;

  mutable std::mutex mutex_;
  std::list<PlanPointer> plans_;
  // The plans share these too, or each size would keep its own.
  std::vector<Buffer> spare_workspaces_;
};

}  // namespace weldnn

#endif  // WELDNN_API_SESSION_CORE_H_
