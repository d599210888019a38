// Makes the programs of a .weld file ready for this CPU.

#ifndef WELDNN_RUNTIME_WELD_LOAD_H_
#define WELDNN_RUNTIME_WELD_LOAD_H_

#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "runtime/program.h"
#include "runtime/thread_pool.h"
#include "runtime/weld/reader.h"

namespace weldnn::weld {

// Those of the best target, in the order in which a call is to try them. It
// runs a compact file's packer, whose weights are charged to the current
// budget.
absl::StatusOr<std::vector<Program>> ReadForHost(
    const Reader& file, const std::shared_ptr<ThreadPool>& pool);

}  // namespace weldnn::weld

#endif  // WELDNN_RUNTIME_WELD_LOAD_H_
