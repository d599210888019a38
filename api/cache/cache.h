// Keeps compiled programs on disk, each in a .weld file named after its key.
//
// Processes share it without locks: an entry appears by a rename, is never
// changed, and stays mapped for its readers when it is removed.

#ifndef WELDNN_API_CACHE_CACHE_H_
#define WELDNN_API_CACHE_CACHE_H_

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "api/driver/driver.h"
#include "weldnn/context.h"

namespace weldnn {

// Creates the folder, and refuses one that another user could write to.
absl::Status PrepareCache(const CacheOptions& cache);

// The cache that the environment names for the CLI and for Python, prepared. It
// has no folder if there is no home.
absl::StatusOr<CacheOptions> UsersCache();

// What an entry holds of a graph: its program, or one for each of its kernels.
enum class Stored : uint8_t { kProgram, kKernels };

// The place of one graph's programs. With no cache, it holds and takes nothing.
class CacheEntry {
 public:
  static absl::StatusOr<CacheEntry> Open(const Graph& graph,
                                         const CompilerOptions& options,
                                         Stored stored,
                                         const CacheOptions& cache);

  // What it held when it was opened: none, if it is missing or damaged.
  std::vector<Program>& programs() { return programs_; }
  // An entry that cannot be written is left out.
  void Store(absl::Span<const Program> programs) const;

 private:
  std::filesystem::path path() const {
    return cache_.folder / (*key_ + ".weld");
  }

  CacheOptions cache_;
  std::optional<std::string> key_;
  std::vector<Program> programs_;
};

struct CachedProgram {
  Program program;
  bool was_cached;
};

// CompileProgram, through the cache if that has a folder.
absl::StatusOr<CachedProgram> CompileThroughCache(
    const Graph& graph, const CompilerOptions& options,
    const CacheOptions& cache);

}  // namespace weldnn

#endif  // WELDNN_API_CACHE_CACHE_H_
