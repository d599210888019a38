// Running a model on tensors of any shape that it allows.
//
//   WELDNN_ASSIGN_OR_RETURN(Session session, Session::Open(context, "m.onnx"));
//   WELDNN_ASSIGN_OR_RETURN(NamedTensors outputs, session.Run({{"ids", ids}}));
//
// All but FromOnnx and FromGraph is in the runtime library too, where Open
// takes only .weld files.

#ifndef WELDNN_SESSION_H_
#define WELDNN_SESSION_H_

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "weldnn/context.h"
#include "weldnn/graph.h"
#include "weldnn/signature.h"
#include "weldnn/tensor.h"

namespace weldnn {

class SessionCore;

struct SessionOptions {
  // Once its cancellation is cancelled, the session compiles no more.
  CompileOptions compile;
  // How many programs it keeps of those that it compiles. The one that was used
  // longest ago goes first.
  int max_programs = 64;
  // Asked now and then while a call compiles, waits to or is in a loop, on that
  // call's thread. True ends that call with kCancelled, and no other.
  std::function<bool()> should_stop;
  // For random operators that have none of their own. Left out, it is random.
  std::optional<uint64_t> seed;
  // Lets `past = present` copy no cache. An output that is an input with rows
  // appended then has spare rows after each matrix, so its data is larger than
  // its type says. Feed it back with all its bytes; see docs/generation.md.
  bool grows_caches = false;
};

// The caller's elements: dense, row-major, and aligned to their size.
struct InputView {
  std::string_view name;
  DataType data_type;
  absl::Span<const int64_t> shape;
  const void* data;
  int64_t bytes;
};

// A model, and the programs that have been compiled for it. Copies are cheap
// and share them. It keeps its context, and any number of threads may use it at
// once.
class Session {
 public:
  // A name that ends in .weld or .json is of that kind, and any other is ONNX.
  // A model with no open size is compiled at once.
  static absl::StatusOr<Session> Open(const Context& context,
                                      const std::filesystem::path& path,
                                      const SessionOptions& options = {});
  // Takes the bytes of a .weld file, as Context::LoadFromMemory does.
  static absl::StatusOr<Session> FromWeld(const Context& context,
                                          const Buffer& bytes,
                                          const SessionOptions& options = {});
  // Shares the bytes of an ONNX model, which must not change afterwards.
  static absl::StatusOr<Session> FromOnnx(const Context& context,
                                          const Buffer& bytes,
                                          const SessionOptions& options = {});
  static absl::StatusOr<Session> FromGraph(const Context& context,
                                           const Graph& graph,
                                           const SessionOptions& options = {});

  const ModelSignature& signature() const;

  // Compiles, if it has no program for these inputs. Gives the `outputs` that
  // are named, or with no names all, with elements that no later call changes.
  absl::StatusOr<NamedTensors> Run(
      const NamedTensors& inputs,
      absl::Span<const std::string_view> outputs = {}) const;
  // The same, with the results in the order of `outputs` or of the signature.
  absl::StatusOr<std::vector<Tensor>> RunOnViews(
      absl::Span<const InputView> inputs,
      absl::Span<const std::string_view> outputs = {}) const;

 private:
  explicit Session(std::shared_ptr<SessionCore> core)
      : core_(std::move(core)) {}

  std::shared_ptr<SessionCore> core_;
};

}  // namespace weldnn

#endif  // WELDNN_SESSION_H_
