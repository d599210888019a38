// Stores programs in a .weld file.

#ifndef WELDNN_RUNTIME_WELD_WRITER_H_
#define WELDNN_RUNTIME_WELD_WRITER_H_

#include <filesystem>
#include <functional>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "runtime/program.h"

namespace weldnn::weld {

// Is given all of a file's bytes, in parts that last until it returns.
using Sink = std::function<absl::Status(absl::Span<const std::string_view>)>;
using Destination = std::variant<std::filesystem::path, Sink>;

// A program with no inputs, whose outputs are these constants of its target's
// other programs. A file holds it in their place.
struct Packer {
  Program program;
  std::vector<Buffer> weights;
};

struct WriteOptions {
  // With one, the file is private to its owner.
  std::string_view cache_key;
  absl::Span<const Packer> packers;
  // Memory that the reader will be given too. Of a constant that lies in it,
  // the file holds only the place.
  Buffer annex;
};

// `programs` are one model's. Of those for one target, a call runs the first
// that serves it. Equal constants are stored once, and the bytes depend on
// nothing else.
absl::Status Write(const Destination& destination,
                   absl::Span<const Program> programs,
                   const WriteOptions& options = {});

}  // namespace weldnn::weld

#endif  // WELDNN_RUNTIME_WELD_WRITER_H_
