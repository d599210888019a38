// Starts a session on a model of any kind.

#ifndef WELDNN_API_SESSION_START_H_
#define WELDNN_API_SESSION_START_H_

#include <memory>

#include "absl/status/statusor.h"
#include "api/session/compiling_planner.h"
#include "api/session/core.h"
#include "api/session/source.h"

namespace weldnn {

// A model that has no open size is compiled at once.
absl::StatusOr<std::unique_ptr<SessionCore>> StartSession(
    const Context& context, Source source, const CompilingSettings& settings);

}  // namespace weldnn

#endif  // WELDNN_API_SESSION_START_H_
