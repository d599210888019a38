#include "runtime/task_queue.h"

#include <pthread.h>

#include <condition_variable>
#include <deque>
#include <mutex>
#include <system_error>
#include <utility>

#include "absl/strings/str_cat.h"

namespace weldnn {

struct TaskQueue::Shared {
  std::mutex mutex;
  std::condition_variable changed;
  std::deque<std::function<void()>> tasks;
  bool closed = false;

  // Empty once the queue is closed and has none left.
  std::function<void()> Take() {
    std::unique_lock lock(mutex);
    changed.wait(lock, [&] { return closed || !tasks.empty(); });
    if (tasks.empty()) return nullptr;
    std::function<void()> task = std::move(tasks.front());
    tasks.pop_front();
    return task;
  }
};

TaskQueue::TaskQueue() : shared_(std::make_shared<Shared>()) {}

void TaskQueue::Close() {
  {
    const std::lock_guard lock(shared_->mutex);
    shared_->closed = true;
  }
  shared_->changed.notify_one();
  if (!thread_.joinable()) return;
  thread_.get_id() == std::this_thread::get_id() ? thread_.detach()
                                                 : thread_.join();
}

absl::Status TaskQueue::Post(std::function<void()> task) {
  const std::lock_guard lock(shared_->mutex);
  if (shared_->closed)
    return absl::FailedPreconditionError("the queue is closed");
  if (!thread_.joinable()) {
    try {
      thread_ = std::thread([shared = shared_] {
        pthread_setname_np(pthread_self(), "weldnn queue");
        while (const std::function<void()> next = shared->Take()) next();
      });
    } catch (const std::system_error& error) {
      return absl::ResourceExhaustedError(
          absl::StrCat("could not start a thread: ", error.what()));
    }
  }
  shared_->tasks.push_back(std::move(task));
  shared_->changed.notify_one();
  return absl::OkStatus();
}

}  // namespace weldnn
