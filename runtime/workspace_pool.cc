#include "runtime/workspace_pool.h"

#include <utility>

#include "base/status.h"

namespace weldnn {

WorkspacePool::WorkspacePool(int64_t bytes) : bytes_(bytes) {
  if (MemoryBudget* budget = MemoryBudget::Current())
    budget_ = budget->shared_from_this();
}

absl::StatusOr<std::byte*> WorkspacePool::Borrow() {
  const std::scoped_lock lock(mutex_);
  if (free_.empty()) {
    const MemoryBudget::Scope scope(budget_.get());
    absl::StatusOr<Buffer> workspace = Buffer::Allocate(bytes_);
    if (!workspace.ok()) return At("workspace", workspace.status());
    free_.reserve(all_.size() + 1);
    all_.push_back(*std::move(workspace));
    return all_.back().mutable_data();
  }
  std::byte* workspace = free_.back();
  free_.pop_back();
  return workspace;
}

void WorkspacePool::Return(std::byte* workspace) {
  const std::scoped_lock lock(mutex_);
  free_.push_back(workspace);
}

}  // namespace weldnn
