#include "base/memory_budget.h"

#include <utility>

#include "absl/strings/str_cat.h"

namespace weldnn {
namespace {

thread_local MemoryBudget* current = nullptr;

}  // namespace

MemoryBudget::Scope::Scope(MemoryBudget* budget)
    : outer_(std::exchange(current, budget)) {}

MemoryBudget::Scope::~Scope() { current = outer_; }

MemoryBudget* MemoryBudget::Current() { return current; }

absl::StatusOr<MemoryBudget::Receipt> MemoryBudget::Charge(int64_t bytes) {
  int64_t used = used_;
  do {
    if (bytes > limit_ - used) {
      return absl::ResourceExhaustedError(
          absl::StrCat("out of memory: ", bytes, " more bytes are needed, but ",
                       used, " of the context's ", limit_, " are in use"));
    }
  } while (!used_.compare_exchange_weak(used, used + bytes));
  return Receipt(this, [self = shared_from_this(), bytes](const void*) {
    self->used_ -= bytes;
  });
}

}  // namespace weldnn
