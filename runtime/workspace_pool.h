// Workspaces of one size, lent to one run at a time. There is no lock, which a
// forked child could find held.

#ifndef WELDNN_RUNTIME_WORKSPACE_POOL_H_
#define WELDNN_RUNTIME_WORKSPACE_POOL_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "absl/status/statusor.h"
#include "base/memory_budget.h"
#include "weldnn/buffer.h"

namespace weldnn {

class WorkspacePool {
 public:
  // All its workspaces are charged to the budget that is current now.
  explicit WorkspacePool(int64_t bytes);
  WorkspacePool(const WorkspacePool&) = delete;
  WorkspacePool& operator=(const WorkspacePool&) = delete;
  ~WorkspacePool();

  // Allocates only when all are lent. The memory lasts as long as the pool.
  absl::StatusOr<std::byte*> Borrow();
  // Never allocates.
  void Return(std::byte* workspace);

 private:
  struct Workspace;

  int64_t bytes_;
  std::shared_ptr<MemoryBudget> budget_;
  // A list that only grows. The first is the warmest in the cache.
  std::atomic<Workspace*> first_ = nullptr;
};

}  // namespace weldnn

#endif  // WELDNN_RUNTIME_WORKSPACE_POOL_H_
