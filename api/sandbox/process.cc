#include "api/sandbox/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

namespace weldnn::sandbox {
namespace {

// Of Linux 5.4, and so not in the headers that this is built against.
constexpr int kPidfdSendSignal = 424;
constexpr int kPidfdOpen = 434;
constexpr auto kByPidfd = static_cast<idtype_t>(3);

std::vector<char*> Pointers(const std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  for (const std::string& text : texts)
    pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Process>> Process::Start(Command command) {
  std::unique_ptr<Process> process(new Process(std::move(command)));
  process->arguments_ = Pointers(process->command_.arguments);
  process->environment_ = Pointers(process->command_.environment);
  std::future<int> spawned = process->spawned_.get_future();
  const auto watch = [](void* self) -> void* {
    static_cast<Process*>(self)->Watch();
    return nullptr;
  };
  pthread_t watcher;
  int error = pthread_create(&watcher, nullptr, watch, process.get());
  if (error == 0) {
    process->watcher_ = watcher;
    error = spawned.get();
  }
  if (error != 0)
    return Cannot("start " + process->command_.arguments[0], error);
  return process;
}

int Process::Spawn() {
  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  const bool has_streams =
      posix_spawn_file_actions_adddup2(&streams, command_.input,
                                       STDIN_FILENO) == 0 &&
      posix_spawn_file_actions_addopen(&streams, STDOUT_FILENO, "/dev/null",
                                       O_WRONLY, 0) == 0 &&
      posix_spawn_file_actions_adddup2(&streams, STDOUT_FILENO,
                                       STDERR_FILENO) == 0;

  // In a group of its own, it gets no signal that is typed at a terminal.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP |
                                            POSIX_SPAWN_SETSIGDEF |
                                            POSIX_SPAWN_SETSIGMASK);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);

  pid_t id = 0;
  const int error = has_streams
                        ? posix_spawn(&id, arguments_[0], &streams, &attributes,
                                      arguments_.data(), environment_.data())
                        : ENOMEM;
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&streams);
  if (error != 0) return error;

  handle_ = Descriptor(static_cast<int>(syscall(kPidfdOpen, id, 0)));
  if (handle_) return 0;
  const int refusal = errno;
  if (refusal != ESRCH && kill(id, SIGKILL) == 0)
    TEMP_FAILURE_RETRY(waitpid(id, nullptr, 0));
  return refusal;
}

void Process::Watch() {
  pthread_setname_np(pthread_self(), "weldnn helper");
  spawned_.set_value(Spawn());
  // If another reaps it, this fails, but not before its end.
  if (handle_)
    TEMP_FAILURE_RETRY(waitid(kByPidfd, handle_.number(), &end_, WEXITED));
}

void Process::Stop() {
  if (!watcher_ || !is_ours()) return;
  if (handle_) syscall(kPidfdSendSignal, handle_.number(), SIGKILL, nullptr, 0);
  pthread_join(*std::exchange(watcher_, std::nullopt), nullptr);
}

std::string Process::HowItEnded() const {
  // Another has reaped it. Had it crashed, it would have said so itself.
  if (end_.si_pid == 0) return "was killed";
  return absl::StrCat(end_.si_code == CLD_EXITED ? "exited with status "
                                                 : "was killed by signal ",
                      end_.si_status);
}

}  // namespace weldnn::sandbox
