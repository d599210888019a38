// Runs tasks one after another, on a thread of its own. A forked child starts
// another with its first task.

#ifndef WELDNN_RUNTIME_TASK_QUEUE_H_
#define WELDNN_RUNTIME_TASK_QUEUE_H_

#include <cstdint>
#include <functional>
#include <memory>

#include "absl/status/status.h"

namespace weldnn {

class TaskQueue {
 public:
  // What a forked child does with a task that its parent had not finished.
  enum class InChild : uint8_t {
    kRun,  // From its start, however far it had come.
    kDrop,
  };

  TaskQueue();
  ~TaskQueue() { Close(); }

  // The first call starts the thread.
  absl::Status Post(std::function<void()> task, InChild in_child);

  // Waits for all tasks, unless one of them is the caller. They run either way,
  // and later ones are refused.
  void Close();

 private:
  struct Shared;
  std::shared_ptr<Shared> shared_;
};

}  // namespace weldnn

#endif  // WELDNN_RUNTIME_TASK_QUEUE_H_
