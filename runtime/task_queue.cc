#include "runtime/task_queue.h"

#include <pthread.h>
#include <semaphore.h>

#include <deque>
#include <mutex>
#include <optional>
#include <system_error>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/fork.h"

namespace weldnn {
namespace {

struct Task {
  std::function<void()> run;
  TaskQueue::InChild in_child;
  uint32_t generation;  // Of the process that posted it.
};

}  // namespace

struct TaskQueue::Shared {
  Shared() { sem_init(&changed, /*pshared=*/0, 0); }
  ~Shared() { sem_destroy(&changed); }

  // Unlike a condition variable, it does not mind a waiter that a fork has
  // lost.
  sem_t changed;
  std::mutex mutex;
  // The first stays while it runs, for a child to find.
  std::deque<std::shared_ptr<Task>> tasks;
  bool closed = false;
  pthread_t thread = {};
  uint32_t thread_generation = 0;  // Of the process that it runs in.

  // Null once the queue is closed and has none left.
  std::shared_ptr<Task> AwaitFirst() {
    while (true) {
      {
        const ForkSafeLock lock(mutex);
        if (!tasks.empty()) return tasks.front();
        if (closed) return nullptr;
      }
      sem_wait(&changed);
    }
  }

  void Serve() {
    pthread_setname_np(pthread_self(), "weldnn queue");
    const uint32_t generation = ProcessGeneration();
    while (const std::shared_ptr<Task> task = AwaitFirst()) {
      if (task->generation == generation || task->in_child == InChild::kRun)
        task->run();
      // The task itself has forked, and the queue is no longer this thread's.
      if (ProcessGeneration() != generation) return;
      const ForkSafeLock lock(mutex);
      tasks.pop_front();
    }
  }

  // Returns an errno, or 0.
  static int Start(const std::shared_ptr<Shared>& shared) {
    using Owner = std::unique_ptr<std::shared_ptr<Shared>>;
    const auto serve = [](void* owner) -> void* {
      (*Owner(static_cast<Owner::pointer>(owner)))->Serve();
      return nullptr;
    };
    auto* owner = new std::shared_ptr<Shared>(shared);
    if (const int error =
            pthread_create(&shared->thread, nullptr, serve, owner)) {
      delete owner;
      return error;
    }
    shared->thread_generation = ProcessGeneration();
    return 0;
  }
};

TaskQueue::TaskQueue() : shared_(std::make_shared<Shared>()) {}

void TaskQueue::Close() {
  std::optional<pthread_t> thread;
  {
    const ForkSafeLock lock(shared_->mutex);
    shared_->closed = true;
    if (std::exchange(shared_->thread_generation, 0) == ProcessGeneration())
      thread = shared_->thread;
  }
  if (!thread) return;
  sem_post(&shared_->changed);
  pthread_equal(*thread, pthread_self()) != 0 ? pthread_detach(*thread)
                                              : pthread_join(*thread, nullptr);
}

absl::Status TaskQueue::Post(std::function<void()> task, InChild in_child) {
  // If it is refused, it is destroyed outside the lock.
  auto entry =
      std::make_shared<Task>(std::move(task), in_child, ProcessGeneration());
  const ForkSafeLock lock(shared_->mutex);
  if (shared_->closed)
    return absl::FailedPreconditionError("the queue is closed");
  if (shared_->thread_generation != ProcessGeneration()) {
    if (const int error = Shared::Start(shared_)) {
      return absl::ResourceExhaustedError(
          absl::StrCat("could not start a thread: ",
                       std::generic_category().message(error)));
    }
  }
  shared_->tasks.push_back(std::move(entry));
  sem_post(&shared_->changed);
  return absl::OkStatus();
}

}  // namespace weldnn
