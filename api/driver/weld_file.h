// CompileToFile, with the compiler's own options.

#ifndef WELDNN_API_DRIVER_WELD_FILE_H_
#define WELDNN_API_DRIVER_WELD_FILE_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "api/driver/driver.h"
#include "api/driver/model.h"
#include "runtime/weld/writer.h"
#include "weldnn/context.h"
#include "weldnn/offline.h"

namespace weldnn {

// A file runs on machines that its compiler has never seen, so its tasks are
// cut for at least this many threads. Fewer lose little by that.
inline constexpr int kMinStoredThreads = 8;

// Without repeats, and in an order that does not depend on that of `names`.
absl::StatusOr<std::vector<Target>> FindTargets(std::vector<std::string> names);

// The file has the programs of the model's Coverage, whose `unserved` calls
// this gives.
absl::StatusOr<std::vector<std::string>> CompileWeld(
    const OpenModel& model, ModelGraph first,
    const weld::Destination& destination, const std::vector<Target>& targets,
    CompilerOptions options, const CacheOptions& cache,
    const FileOptions& file = {});
absl::Status CompileWeld(const Graph& graph,
                         const weld::Destination& destination,
                         const std::vector<Target>& targets,
                         const CompilerOptions& options,
                         const CacheOptions& cache,
                         const FileOptions& file = {});

}  // namespace weldnn

#endif  // WELDNN_API_DRIVER_WELD_FILE_H_
