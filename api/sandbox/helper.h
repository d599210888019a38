// The embedder's side of one helper process.

#ifndef WELDNN_API_SANDBOX_HELPER_H_
#define WELDNN_API_SANDBOX_HELPER_H_

#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "api/sandbox/descriptor.h"
#include "api/sandbox/process.h"
#include "api/sandbox/protocol.h"
#include "weldnn/context.h"

namespace weldnn::sandbox {

// For one thread at a time. Its end kills the process.
class Helper {
 public:
  // Is asked every few milliseconds of a wait, which an error ends.
  using GoOn = absl::FunctionRef<absl::Status()>;

  // Does not wait for it to be ready.
  static absl::StatusOr<std::shared_ptr<Helper>> Start(
      const IsolationOptions& options, int threads);
  Helper(Descriptor socket, std::unique_ptr<Process> process)
      : socket_(std::move(socket)), process_(std::move(process)) {}

  // Whether it is fit for another job.
  bool IsIdle() const;

  // Until it has confined itself.
  absl::Status AwaitReady(GoOn go_on);
  // Closes the job's request, so that its memory goes when the helper is done
  // with it.
  absl::Status Run(Job& job, GoOn go_on);

 private:
  enum class State : uint8_t { kStarting, kIdle, kSpent };

  absl::StatusOr<std::string> AwaitPacket(GoOn go_on);

  Descriptor socket_;
  std::unique_ptr<Process> process_;
  State state_ = State::kStarting;
};

}  // namespace weldnn::sandbox

#endif  // WELDNN_API_SANDBOX_HELPER_H_
