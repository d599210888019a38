// Passing on errors, in functions that return absl::Status or absl::StatusOr.

#ifndef WELDNN_STATUS_H_
#define WELDNN_STATUS_H_

#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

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

#endif  // WELDNN_STATUS_H_
