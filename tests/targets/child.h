// A process that answers each line with a line. An emulator or Node takes
// longer to start than most graphs to compile, so one serves many.

#ifndef WELDNN_TESTS_TARGETS_CHILD_H_
#define WELDNN_TESTS_TARGETS_CHILD_H_

#include <sys/types.h>

#include <string>
#include <vector>

#include "absl/status/status.h"

namespace weldnn::test {

class Child {
 public:
  explicit Child(std::vector<std::string> command);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  // Ends its input, and waits for it.
  ~Child();

  // An answer that is not empty is an error's message. A child that did not
  // start, or has ended, is kUnavailable.
  absl::Status Ask(const std::string& line) const;

 private:
  int socket_ = -1;
  pid_t process_ = 0;
};

}  // namespace weldnn::test

#endif  // WELDNN_TESTS_TARGETS_CHILD_H_
