// Session::Open of the runtime library, which links this in place of open.cc.

#include <utility>

#include "api/session/stored.h"
#include "base/out_of_memory.h"
#include "base/status.h"
#include "weldnn/session.h"

namespace weldnn {

absl::StatusOr<Session> Session::Open(const Context& context,
                                      const std::filesystem::path& path,
                                      const SessionOptions& options) {
  return CatchOutOfMemory([&]() -> absl::StatusOr<Session> {
    if (!IsWeldName(path)) {
      return absl::UnimplementedError(
          path.string() +
          ": is no .weld file, and the runtime library has no compiler");
    }
    WELDNN_ASSIGN_OR_RETURN(const auto file, weld::Reader::Open(path));
    WELDNN_ASSIGN_OR_RETURN(auto core,
                            StartStoredSession(context, file, {options}));
    return Session(std::move(core));
  });
}

}  // namespace weldnn
