#include "tests/targets/child.h"

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>

namespace weldnn::test {

Child::Child(std::vector<std::string> command) {
  std::array<int, 2> ends;
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    return;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  std::vector<char*> words;
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  if (posix_spawnp(&process_, words[0], &actions, nullptr, words.data(),
                   environ) != 0)
    process_ = 0;
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  socket_ = ends[0];
}

Child::~Child() {
  close(socket_);
  if (process_ > 0) waitpid(process_, nullptr, 0);
}

absl::Status Child::Ask(const std::string& line) const {
  const std::string text = line + "\n";
  if (send(socket_, text.data(), text.size(), MSG_NOSIGNAL) != std::ssize(text))
    return absl::UnavailableError("the child process does not run");
  std::string error;
  for (char c = 0; read(socket_, &c, 1) == 1; error += c) {
    if (c == '\n')
      return error.empty() ? absl::OkStatus() : absl::InternalError(error);
  }
  return absl::UnavailableError("the child process has ended");
}

}  // namespace weldnn::test
