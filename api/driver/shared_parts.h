// Compiles one model's programs one after another, with one copy of each packed
// weight and of each equal kernel between them.

#ifndef WELDNN_API_DRIVER_SHARED_PARTS_H_
#define WELDNN_API_DRIVER_SHARED_PARTS_H_

#include <memory>

#include "absl/status/statusor.h"
#include "api/driver/adopted_weights.h"
#include "api/driver/driver.h"
#include "runtime/executable.h"
#include "weldnn/context.h"

namespace weldnn {

// For one thread at a time. A part lives as long as a program needs it.
class SharedParts {
 public:
  SharedParts();
  ~SharedParts();

  struct Result {
    std::unique_ptr<Executable> executable;
    bool was_cached;  // No kernel had to be compiled.
  };
  // For the host. The result keeps no workspace. Its entry of the cache has
  // only its kernels, since the weights would be the same in all.
  absl::StatusOr<Result> Compile(const Graph& graph, CompilerOptions options,
                                 const CacheOptions& cache,
                                 std::shared_ptr<ThreadPool> pool);

  // In its place, for a context that compiles in another process.
  AdoptedWeights& adopted() { return adopted_; }

 private:
  struct Stores;
  std::unique_ptr<Stores> stores_;
  AdoptedWeights adopted_;
};

}  // namespace weldnn

#endif  // WELDNN_API_DRIVER_SHARED_PARTS_H_
