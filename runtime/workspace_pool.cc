#include "runtime/workspace_pool.h"

#include <algorithm>
#include <utility>

#include "base/fork.h"
#include "base/status.h"
#include "weldnn/buffer.h"

namespace weldnn {
namespace {

using Clock = std::chrono::steady_clock;
constexpr Clock::time_point kNever = Clock::time_point::max();

// A workspace is far too large for a run that needs less than one in this many
// of its bytes.
constexpr int64_t kMaxExcess = 4;

}  // namespace

struct WorkspacePool::Workspace {
  bool TryToClaim() {
    const uint32_t generation = ProcessGeneration();
    return lent_in.exchange(generation, std::memory_order_acquire) !=
           generation;
  }

  void Replace(Buffer other) {
    // A child must not find half a buffer. The old one is freed afterward.
    const ForkDelay delay;
    std::swap(memory, other);
  }

  std::atomic<uint32_t> lent_in;  // A ProcessGeneration, or 0.
  Buffer memory;
  // When a run last needed much of it. Never, if there is no memory to free.
  std::atomic<Clock::time_point> needed_at = kNever;
  std::atomic<Workspace*> next = nullptr;
};

void WorkspacePool::Return::operator()(Workspace* workspace) const {
  workspace->lent_in.store(0, std::memory_order_release);
}

WorkspacePool::WorkspacePool(MemoryBudget* budget,
                             std::chrono::nanoseconds patience)
    : budget_(budget != nullptr ? budget->shared_from_this() : nullptr),
      patience_(patience) {}

WorkspacePool::~WorkspacePool() {
  for (Workspace* workspace = first_; workspace != nullptr;)
    delete std::exchange(workspace, workspace->next);
}

absl::StatusOr<WorkspacePool::Loan> WorkspacePool::Borrow(int64_t bytes) {
  Loan loan;
  if (bytes == 0) return loan;
  Workspace& workspace = Claim();
  loan.workspace_.reset(&workspace);

  if (patience_ != kForever) {
    const Clock::time_point now = Clock::now();
    FreeIdle(now - patience_);
    if (workspace.memory.size() / kMaxExcess <= bytes) {
      workspace.needed_at.store(now, std::memory_order_relaxed);
    } else if (workspace.needed_at.load() <= now - patience_) {
      workspace.Replace({});
      workspace.needed_at = now;
    }
  }
  if (workspace.memory.size() < bytes)
    WELDNN_RETURN_IF_ERROR(At("workspace", Allocate(workspace, bytes)));
  loan.bytes_ = {workspace.memory.mutable_data(), static_cast<size_t>(bytes)};
  return loan;
}

WorkspacePool::Workspace& WorkspacePool::Claim() {
  std::atomic<Workspace*>* link = &first_;
  while (Workspace* workspace = *link) {
    if (workspace->TryToClaim()) return *workspace;
    link = &workspace->next;
  }
  auto* added = new Workspace{ProcessGeneration()};
  // Other threads may have added theirs meanwhile.
  for (Workspace* last = nullptr; !link->compare_exchange_strong(last, added);)
    link = &std::exchange(last, nullptr)->next;
  return *added;
}

void WorkspacePool::FreeIdle(Clock::time_point time) {
  for (Workspace* at = first_; at != nullptr; at = at->next) {
    if (at->needed_at.load() > time || !at->TryToClaim()) continue;
    at->Replace({});
    at->needed_at = kNever;
    Return()(at);
  }
}

absl::Status WorkspacePool::Allocate(Workspace& workspace, int64_t bytes) {
  // Room to spare keeps rising sizes from faulting all pages in each time.
  // Pages that no run touches cost nothing, except against a budget.
  int64_t spare = workspace.memory.size() > 0 ? bytes / 2 : 0;
  if (budget_ != nullptr)
    spare = std::clamp<int64_t>((budget_->left() - bytes) / 8, 0, spare);
  workspace.Replace({});
  const MemoryBudget::Scope scope(budget_.get());
  absl::StatusOr<Buffer> memory = Buffer::Allocate(bytes + spare);
  if (!memory.ok()) {
    FreeIdle(Clock::now());
    memory = Buffer::Allocate(bytes);
  }
  WELDNN_RETURN_IF_ERROR(memory.status());
  workspace.Replace(*std::move(memory));
  return absl::OkStatus();
}

}  // namespace weldnn
