// Compiles in a helper process, for a context that has an Isolation.
//
// A context keeps one helper between builds, since starting one takes longer
// than a small build. Builds that overlap get one each. After any failure but a
// refusal of the graph, the next build gets a new one.

#ifndef WELDNN_API_SANDBOX_COMPILE_H_
#define WELDNN_API_SANDBOX_COMPILE_H_

#include "absl/status/statusor.h"
#include "api/cpp/internals.h"
#include "api/driver/driver.h"

namespace weldnn::sandbox {

// As Internals::Compile. The cache is read and written by this process.
absl::StatusOr<Internals::Compiled> Compile(const Internals::Site& site,
                                            const Graph& graph,
                                            const CompilerOptions& options,
                                            const CacheOptions& cache,
                                            SharedParts* shared);

// Starts the helper for the next build, and so tells whether there can be one.
absl::Status Prepare(const Internals::Site& site);

}  // namespace weldnn::sandbox

#endif  // WELDNN_API_SANDBOX_COMPILE_H_
