// The ways to open a Session in the library that has the compiler.

#include <utility>

#include "api/session/start.h"
#include "base/out_of_memory.h"
#include "base/status.h"
#include "weldnn/session.h"

namespace weldnn {
namespace {

absl::StatusOr<std::shared_ptr<SessionCore>> OpenCore(
    const Context& context, absl::FunctionRef<absl::StatusOr<Source>()> read,
    const SessionOptions& options) {
  return CatchOutOfMemory(
      [&]() -> absl::StatusOr<std::shared_ptr<SessionCore>> {
        WELDNN_ASSIGN_OR_RETURN(Source source, read());
        return StartSession(context, std::move(source), {{options}});
      });
}

}  // namespace

absl::StatusOr<Session> Session::Open(const Context& context,
                                      const std::filesystem::path& path,
                                      const SessionOptions& options) {
  WELDNN_ASSIGN_OR_RETURN(
      auto core, OpenCore(context, [&] { return ReadSource(path); }, options));
  return Session(std::move(core));
}

absl::StatusOr<Session> Session::FromOnnx(const Context& context,
                                          const Buffer& bytes,
                                          const SessionOptions& options) {
  WELDNN_ASSIGN_OR_RETURN(
      auto core,
      OpenCore(context, [&] { return SourceOfOnnx(bytes); }, options));
  return Session(std::move(core));
}

absl::StatusOr<Session> Session::FromGraph(const Context& context,
                                           const Graph& graph,
                                           const SessionOptions& options) {
  WELDNN_ASSIGN_OR_RETURN(
      auto core, OpenCore(context, [&] { return SourceOf(graph); }, options));
  return Session(std::move(core));
}

}  // namespace weldnn
