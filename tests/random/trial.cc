#include "tests/random/trial.h"

#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <cstring>

#include "base/status.h"
#include "graph/reference/evaluate.h"
#include "tests/random/oracle.h"
#include "tests/random/shrink.h"

namespace weldnn::test {
namespace {

// Only to end a hang.
constexpr unsigned kMostSeconds = 300;

}  // namespace

absl::Status InOwnProcess(absl::FunctionRef<absl::Status()> work) {
  std::array<int, 2> ends;
  if (pipe(ends.data()) != 0) return absl::InternalError("no pipe");
  const pid_t child = fork();
  if (child == 0) {
    alarm(kMostSeconds);
    const absl::Status status = work();
    const std::string_view message = status.message().substr(0, PIPE_BUF);
    const bool told =
        write(ends[1], message.data(), message.size()) == std::ssize(message);
    _exit(told ? static_cast<int>(status.code()) : 1);
  }
  int ending = 0;
  const bool ran = child > 0 && waitpid(child, &ending, 0) == child;
  // The byte keeps the read from waiting for any process that the child began.
  std::string message(PIPE_BUF + 1, ' ');
  const bool heard = write(ends[1], "", 1) == 1 &&
                     read(ends[0], message.data(), message.size()) > 0;
  for (const int end : ends) close(end);
  if (!ran || !heard) return absl::InternalError("no child process");
  if (WIFSIGNALED(ending))
    return absl::AbortedError(strsignal(WTERMSIG(ending)));
  return {static_cast<absl::StatusCode>(WEXITSTATUS(ending)),
          message.substr(0, message.find('\0'))};
}

absl::Status Try(const Engine& engine, const Sample& sample,
                 const std::vector<Tensor>& expected) {
  return InOwnProcess([&]() -> absl::Status {
    WELDNN_ASSIGN_OR_RETURN(const std::vector<Tensor> actual,
                            engine.run(sample));
    return Judge(sample, expected, actual);
  });
}

bool IsFault(const absl::Status& verdict) {
  return !verdict.ok() && !absl::IsUnknown(verdict);
}

Sample ShrinkFault(const Engine& engine, const Sample& sample) {
  return Shrink(sample, [&](const Sample& smaller) {
    return IsFault(
        Try(engine, smaller,
            EvaluateReference(smaller.graph, smaller.inputs()).value()));
  });
}

}  // namespace weldnn::test
