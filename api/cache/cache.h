// Keeps compiled programs on disk, each in a .weld file named after its key.
//
// Processes share it without locks: an entry appears by a rename, is never
// changed, and stays mapped for its readers when it is removed.

#ifndef WELDNN_API_CACHE_CACHE_H_
#define WELDNN_API_CACHE_CACHE_H_

#include <filesystem>

#include "absl/status/statusor.h"
#include "api/driver/driver.h"
#include "weldnn/context.h"

namespace weldnn {

// Creates the folder, and refuses one that another user could write to.
absl::Status PrepareCache(const CacheOptions& cache);

struct CachedProgram {
  Program program;
  bool was_cached;
};

// CompileProgram, through the cache if that has a folder. An entry that is
// damaged is replaced, and one that cannot be written is left out.
absl::StatusOr<CachedProgram> CompileThroughCache(
    const Graph& graph, const CompilerOptions& options,
    const CacheOptions& cache);

}  // namespace weldnn

#endif  // WELDNN_API_CACHE_CACHE_H_
