// File descriptors, and the errors of the calls that make them.

#ifndef WELDNN_API_SANDBOX_DESCRIPTOR_H_
#define WELDNN_API_SANDBOX_DESCRIPTOR_H_

#include <unistd.h>

#include <cerrno>
#include <string_view>
#include <system_error>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"

namespace weldnn::sandbox {

// Closes it in the end.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept
      : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  int number() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
};

// The system either is short of something, or does not allow the `action`.
inline absl::Status Cannot(std::string_view action, int error = errno) {
  const bool is_short = error == ENOMEM || error == ENOSPC || error == EAGAIN ||
                        error == EMFILE || error == ENFILE;
  return {is_short ? absl::StatusCode::kResourceExhausted
                   : absl::StatusCode::kUnimplemented,
          absl::StrCat("cannot ", action, ": ",
                       std::generic_category().message(error))};
}

}  // namespace weldnn::sandbox

#endif  // WELDNN_API_SANDBOX_DESCRIPTOR_H_
