// A cap on the memory that one context's work may hold.

#ifndef WELDNN_BASE_MEMORY_BUDGET_H_
#define WELDNN_BASE_MEMORY_BUDGET_H_

#include <atomic>
#include <cstdint>
#include <memory>

#include "absl/status/statusor.h"

namespace weldnn {

// Must be owned by a shared_ptr. Any number of threads may use one at once.
class MemoryBudget : public std::enable_shared_from_this<MemoryBudget> {
 public:
  // While one lives, each Buffer that this thread allocates is charged to
  // `budget`, which may be null. So a cap reaches into every pass without being
  // handed down. Such buffers start as zeros: no bytes pass between budgets.
  class Scope {
   public:
    explicit Scope(MemoryBudget* budget);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    MemoryBudget* outer_;
  };

  // Of this thread's innermost Scope, or null.
  static MemoryBudget* Current();

  explicit MemoryBudget(int64_t limit) : limit_(limit) {}

  // The bytes count as used for as long as a copy of the receipt lives.
  using Receipt = std::shared_ptr<const void>;
  absl::StatusOr<Receipt> Charge(int64_t bytes);

  int64_t used() const { return used_; }
  int64_t left() const { return limit_ - used_; }

 private:
  const int64_t limit_;
  std::atomic<int64_t> used_ = 0;
};

}  // namespace weldnn

#endif  // WELDNN_BASE_MEMORY_BUDGET_H_
