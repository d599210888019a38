// A session on the programs of a .weld file, which needs no compiler.

#ifndef WELDNN_API_SESSION_STORED_H_
#define WELDNN_API_SESSION_STORED_H_

#include <filesystem>
#include <memory>

#include "absl/status/statusor.h"
#include "api/session/core.h"
#include "runtime/weld/reader.h"

namespace weldnn {

bool IsWeldName(const std::filesystem::path& path);

absl::StatusOr<std::unique_ptr<SessionCore>> StartStoredSession(
    const Context& context, const weld::Reader& file,
    SessionCore::Settings settings);

}  // namespace weldnn

#endif  // WELDNN_API_SESSION_STORED_H_
