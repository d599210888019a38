// Making errors.

#ifndef WELDNN_BASE_STATUS_H_
#define WELDNN_BASE_STATUS_H_

#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "weldnn/status.h"

namespace weldnn {

// An error in what the user gave us.
template <typename... Parts>
absl::Status Invalid(const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat(parts...));
}

// Puts "`place`: " ahead of an error's message.
inline absl::Status At(std::string_view place, const absl::Status& status) {
  if (status.ok()) return status;
  return {status.code(), absl::StrCat(place, ": ", status.message())};
}

}  // namespace weldnn

#endif  // WELDNN_BASE_STATUS_H_
