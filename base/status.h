// Helpers for code that returns absl::Status.

#ifndef WELDNN_BASE_STATUS_H_
#define WELDNN_BASE_STATUS_H_

#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"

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

#define WELDNN_RETURN_IF_ERROR(expression)                                  \
  do {                                                                      \
    if (absl::Status status_ = (expression); !status_.ok()) return status_; \
  } while (false)

#define WELDNN_ASSIGN_OR_RETURN(target, expression) \
  WELDNN_ASSIGN_THROUGH(WELDNN_JOIN(status_or_, __LINE__), target, expression)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define WELDNN_ASSIGN_THROUGH(temporary, target, expression) \
  auto temporary = (expression);                             \
  if (!temporary.ok()) return std::move(temporary).status(); \
  target = *std::move(temporary)
// NOLINTEND(bugprone-macro-parentheses)
#define WELDNN_JOIN(a, b) WELDNN_JOIN_EXPANDED(a, b)
#define WELDNN_JOIN_EXPANDED(a, b) a##b

#endif  // WELDNN_BASE_STATUS_H_
