// A session with a thread of its own, for callers that must never wait, as
// JavaScript must not. Its calls take effect in their order. Only if one
// returns OK is its `done` called, once, on that thread.

#ifndef WELDNN_API_SESSION_QUEUED_H_
#define WELDNN_API_SESSION_QUEUED_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "api/session/source.h"
#include "weldnn/session.h"

namespace weldnn {

class QueuedSession {
 public:
  template <typename T>
  using Done = std::function<void(absl::StatusOr<T>)>;

  struct Opened {
    ModelSignature signature;
    int64_t model_bytes;  // Of an ONNX model, with its external data.
  };
  struct Value {
    Tensor tensor;
    bool is_bool = false;
  };
  struct Input {
    size_t number;  // As Ports has them.
    Value value;
  };

  QueuedSession();
  QueuedSession(const QueuedSession&) = delete;
  QueuedSession& operator=(const QueuedSession&) = delete;
  // It waits for nothing: what is queued still happens.
  ~QueuedSession();

  // Cancelling `options.compile` also ends loops, and fails the queued runs.
  absl::Status Open(std::shared_ptr<const Context> context,
                    std::function<absl::StatusOr<Source>()> read,
                    SessionOptions options, Done<Opened> done);
  // Gives all the outputs.
  absl::Status Run(std::vector<Input> inputs, Done<std::vector<Value>> done);
  // Frees the model.
  absl::Status Close(std::function<void()> done);

 private:
  struct State;

  absl::Status Post(std::function<void(State&)> task);

  std::shared_ptr<State> state_;
};

}  // namespace weldnn

#endif  // WELDNN_API_SESSION_QUEUED_H_
