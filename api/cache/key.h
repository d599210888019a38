// A name for all that decides a program.

#ifndef WELDNN_API_CACHE_KEY_H_
#define WELDNN_API_CACHE_KEY_H_

#include <cstddef>
#include <optional>
#include <string>

#include "api/cache/cache.h"
#include "api/driver/driver.h"
#include "runtime/thread_pool.h"

namespace weldnn {

inline constexpr size_t kCacheKeyDigits = 32;

// A hash of the graph with its weights and the bounds and hints of its sizes,
// the target, the options, and the build of this compiler. There is none if the
// linker gave that build no ID.
std::optional<std::string> CacheKey(const Graph& graph,
                                    const CompilerOptions& options,
                                    Stored stored, ThreadPool& pool);

}  // namespace weldnn

#endif  // WELDNN_API_CACHE_KEY_H_
