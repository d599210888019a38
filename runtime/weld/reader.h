// Reads programs from a .weld file.

#ifndef WELDNN_RUNTIME_WELD_READER_H_
#define WELDNN_RUNTIME_WELD_READER_H_

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "base/cpu_features.h"
#include "runtime/program.h"
#include "runtime/thread_pool.h"
#include "weldnn/buffer.h"

namespace weldnn::weld {

namespace schema {
struct Model;
}

// Gives the outputs of a compact file's packer.
using RunPacker = std::function<absl::StatusOr<std::vector<Buffer>>(Program)>;

// It runs none of a file's code. Each error starts with the file's name. Damage
// is kDataLoss, and a file that needs a newer WeldNN or another CPU is
// kUnimplemented.
class Reader {
 public:
  // These check all but the blobs. `file` is shared if it is aligned to 64, and
  // copied if not. `annex` is the one that it was written with.
  static absl::StatusOr<Reader> Open(const std::filesystem::path& path);
  static absl::StatusOr<Reader> Open(std::string name, const Buffer& file,
                                     const Buffer& annex = {});

  // One for each program, so a name may repeat. There is at least one.
  std::vector<std::string> targets() const;
  // Whether a call's sizes have a say: a program is open, or a target has
  // several.
  bool is_open() const;
  // Those of the first program, at its hints.
  std::vector<Port> inputs() const;
  std::string_view cache_key() const;

  // Of the programs that `cpu` can run, the first that uses the most features.
  absl::StatusOr<size_t> Choose(const InstructionSet& cpu) const;

  // Checks that program's blobs, and touches no other's. Its constants refer
  // to the file, but those that a compact file packs have a size and no bytes.
  absl::StatusOr<Program> Read(size_t index, ThreadPool& pool) const;

  // All that have the target of that one, in the order in which a call is to
  // try them. What they share is checked once, and packed if there is a `run`.
  absl::StatusOr<std::vector<Program>> ReadAllLike(
      size_t index, ThreadPool& pool, const RunPacker& run = {}) const;

 private:
  Reader(std::string name, const schema::Model* model, Buffer data,
         Buffer annex)
      : name_(std::move(name)),
        model_(model),
        data_(std::move(data)),
        annex_(std::move(annex)) {}

  absl::StatusOr<std::vector<Program>> ReadAll(
      const std::vector<size_t>& indices, ThreadPool& pool,
      const RunPacker& run) const;

  std::string name_;
  const schema::Model* model_;
  Buffer data_;  // The data section, which keeps the whole file mapped.
  Buffer annex_;
};

}  // namespace weldnn::weld

#endif  // WELDNN_RUNTIME_WELD_READER_H_
