// A child process, in an embedder that may ignore SIGCHLD, reap any child, or
// fork.

#ifndef WELDNN_API_SANDBOX_PROCESS_H_
#define WELDNN_API_SANDBOX_PROCESS_H_

#include <pthread.h>

#include <csignal>
#include <cstdint>
#include <future>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "api/sandbox/descriptor.h"
#include "base/fork.h"

namespace weldnn::sandbox {

// A thread of its own starts it, and reaps it as soon as it ends. So it can ask
// to die with its parent, which to Linux is that thread.
class Process {
 public:
  struct Command {
    std::vector<std::string> arguments;  // The program's path is the first.
    std::vector<std::string> environment;
    int input;  // Not 0. Its other two streams are /dev/null.
  };

  static absl::StatusOr<std::unique_ptr<Process>> Start(Command command);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process() { Stop(); }

  // False after a fork, in the new process, which leaves it alone.
  bool is_ours() const { return generation_ == ProcessGeneration(); }
  // It can be read once the process has ended.
  int handle() const { return handle_.number(); }

  // Kills it, if need be, and waits for its end.
  void Stop();
  // After that, such as "was killed by signal 9".
  std::string HowItEnded() const;

 private:
  explicit Process(Command command) : command_(std::move(command)) {}

  // Gives 0 or an errno.
  int Spawn();
  void Watch();

  const uint32_t generation_ = ProcessGeneration();
  const Command command_;
  std::vector<char*> arguments_;  // These two point into that.
  std::vector<char*> environment_;
  std::promise<int> spawned_;
  std::optional<pthread_t> watcher_;
  // Unlike an id, it never comes to stand for another process.
  Descriptor handle_;
  siginfo_t end_ = {};
};

}  // namespace weldnn::sandbox

#endif  // WELDNN_API_SANDBOX_PROCESS_H_
