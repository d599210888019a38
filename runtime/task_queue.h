// Runs tasks one after another, on a thread of its own.

#ifndef WELDNN_RUNTIME_TASK_QUEUE_H_
#define WELDNN_RUNTIME_TASK_QUEUE_H_

#include <functional>
#include <memory>
#include <thread>

#include "absl/status/status.h"

namespace weldnn {

class TaskQueue {
 public:
  TaskQueue();
  ~TaskQueue() { Close(); }

  // The first call starts the thread.
  absl::Status Post(std::function<void()> task);

  // Waits for all tasks, unless one of them is the caller. They run either way,
  // and later ones are refused.
  void Close();

 private:
  struct Shared;
  std::shared_ptr<Shared> shared_;
  std::thread thread_;
};

}  // namespace weldnn

#endif  // WELDNN_RUNTIME_TASK_QUEUE_H_
