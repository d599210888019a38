// Workspaces of one size, lent to one run at a time.

#ifndef WELDNN_RUNTIME_WORKSPACE_POOL_H_
#define WELDNN_RUNTIME_WORKSPACE_POOL_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "absl/status/statusor.h"
#include "base/memory_budget.h"
#include "weldnn/buffer.h"

namespace weldnn {

class WorkspacePool {
 public:
  // All its workspaces are charged to the budget that is current now.
  explicit WorkspacePool(int64_t bytes);

  // Allocates only when all are lent. The memory lasts as long as the pool.
  absl::StatusOr<std::byte*> Borrow();
  // Never allocates.
  void Return(std::byte* workspace);

 private:
  int64_t bytes_;
  std::shared_ptr<MemoryBudget> budget_;
  std::mutex mutex_;
  std::vector<Buffer> all_;
  std::vector<std::byte*> free_;  // The last is the warmest in the cache.
};

}  // namespace weldnn

#endif  // WELDNN_RUNTIME_WORKSPACE_POOL_H_
