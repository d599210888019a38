// Workspaces, each lent to one run at a time. There is no lock, which a forked
// child could find held.
//
// A workspace is kept from run to run, so its pages fault in once. It grows
// when a run needs more. Later runs give it back to the system once it has long
// been unused, or far larger than they need.

#ifndef WELDNN_RUNTIME_WORKSPACE_POOL_H_
#define WELDNN_RUNTIME_WORKSPACE_POOL_H_

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "base/memory_budget.h"

namespace weldnn {

class WorkspacePool {
 private:
  struct Workspace;
  struct Return {
    void operator()(Workspace* workspace) const;
  };

 public:
  // Returns its workspace when it ends, which must be before the pool does.
  class Loan {
   public:
    Loan() = default;
    // Aligned to 64.
    absl::Span<std::byte> bytes() const { return bytes_; }

   private:
    friend class WorkspacePool;
    std::unique_ptr<Workspace, Return> workspace_;
    absl::Span<std::byte> bytes_;
  };

  static constexpr std::chrono::nanoseconds kPatience =
      std::chrono::seconds(10);
  // For runs of one size. Nothing is given back, so that a run allocates only
  // when more run at once than ever before.
  static constexpr auto kForever = std::chrono::nanoseconds::max();

  // All its workspaces are charged to `budget`, which may be null. `patience`
  // is how long memory that no run needs is kept.
  explicit WorkspacePool(MemoryBudget* budget,
                         std::chrono::nanoseconds patience = kPatience);
  WorkspacePool(const WorkspacePool&) = delete;
  WorkspacePool& operator=(const WorkspacePool&) = delete;
  ~WorkspacePool();

  // Going over the budget is an error, and allocates nothing.
  absl::StatusOr<Loan> Borrow(int64_t bytes);

 private:
  Workspace& Claim();
  // Frees the workspaces that are not lent, and were last needed by `time`.
  void FreeIdle(std::chrono::steady_clock::time_point time);
  absl::Status Allocate(Workspace& workspace, int64_t bytes);

  std::shared_ptr<MemoryBudget> budget_;
  std::chrono::nanoseconds patience_;
  // A list that only grows. The first is the warmest in the cache.
  std::atomic<Workspace*> first_ = nullptr;
};

}  // namespace weldnn

#endif  // WELDNN_RUNTIME_WORKSPACE_POOL_H_
