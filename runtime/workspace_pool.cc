#include "runtime/workspace_pool.h"

#include <utility>

#include "base/status.h"

namespace weldnn {

absl::StatusOr<std::byte*> WorkspacePool::Borrow() {
  const std::scoped_lock lock(mutex_);
  if (free_.empty()) {
    absl::StatusOr<Buffer> workspace = Buffer::Allocate(bytes_);
    if (!workspace.ok()) return At("workspace", workspace.status());
    all_.push_back(*std::move(workspace));
    free_.reserve(all_.size());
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
