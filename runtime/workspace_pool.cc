#include "runtime/workspace_pool.h"

#include <utility>

#include "base/fork.h"
#include "base/status.h"

namespace weldnn {

struct WorkspacePool::Workspace {
  Buffer memory;
  std::atomic<uint32_t> lent_in;  // A ProcessGeneration, or 0.
  std::atomic<Workspace*> next = nullptr;
};

WorkspacePool::WorkspacePool(int64_t bytes) : bytes_(bytes) {
  if (MemoryBudget* budget = MemoryBudget::Current())
    budget_ = budget->shared_from_this();
}

WorkspacePool::~WorkspacePool() {
  for (Workspace* workspace = first_; workspace != nullptr;)
    delete std::exchange(workspace, workspace->next);
}

absl::StatusOr<std::byte*> WorkspacePool::Borrow() {
  const uint32_t generation = ProcessGeneration();
  std::atomic<Workspace*>* link = &first_;
  while (Workspace* workspace = *link) {
    if (workspace->lent_in.exchange(generation, std::memory_order_acquire) !=
        generation)
      return workspace->memory.mutable_data();
    link = &workspace->next;
  }

  const MemoryBudget::Scope scope(budget_.get());
  absl::StatusOr<Buffer> memory = Buffer::Allocate(bytes_);
  if (!memory.ok()) return At("workspace", memory.status());
  auto* added = new Workspace{*std::move(memory), generation};
  // Other threads may have added theirs meanwhile.
  for (Workspace* last = nullptr; !link->compare_exchange_strong(last, added);)
    link = &std::exchange(last, nullptr)->next;
  return added->memory.mutable_data();
}

void WorkspacePool::Return(std::byte* workspace) {
  Workspace* lent = first_;
  while (lent->memory.data() != workspace) lent = lent->next;
  lent->lent_in.store(0, std::memory_order_release);
}

}  // namespace weldnn
