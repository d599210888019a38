#include "base/recycler.h"

#include <algorithm>
#include <utility>

#include "base/fork.h"
#include "base/status.h"

namespace weldnn {
namespace {

// malloc keeps smaller ones by itself.
constexpr int64_t kLeastBytes = 64 << 10;

thread_local Recycler* current = nullptr;

}  // namespace

Recycler::Scope::Scope(Recycler* recycler)
    : outer_(std::exchange(current, recycler)) {}

Recycler::Scope::~Scope() { current = outer_; }

Recycler* Recycler::For(int64_t bytes) {
  return bytes >= kLeastBytes ? current : nullptr;
}

void Recycler::StartCall() {
  if (taken_bytes_ == 0 && kept_bytes_ == 0) return;
  Spares dropped;  // After the lock.
  const ForkSafeLock lock(mutex_);
  taken_bytes_ = 0;
  for (auto next = spares_.begin(); next != spares_.end();) {
    const auto spare = next++;
    if (!std::exchange(spare->is_stale, true)) continue;
    kept_bytes_ -= spare->buffer.size();
    dropped.splice(dropped.end(), spares_, spare);
  }
}

absl::StatusOr<Buffer> Recycler::Allocate(int64_t bytes) {
  const auto give_back = [self = weak_from_this()](Spares* one) {
    const std::unique_ptr<Spares> owner(one);
    if (const auto recycler = self.lock(); recycler && !one->empty())
      recycler->Keep(*one);
  };
  const std::shared_ptr<Spares> one(new Spares, give_back);
  {
    const ForkSafeLock lock(mutex_);
    const auto found = std::ranges::find_if(spares_, [&](const Spare& spare) {
      return spare.buffer.size() >= bytes && spare.buffer.size() / 2 < bytes;
    });
    if (found != spares_.end()) {
      kept_bytes_ -= found->buffer.size();
      one->splice(one->end(), spares_, found);
    }
  }
  if (one->empty()) {
    const Scope none(nullptr);
    WELDNN_ASSIGN_OR_RETURN(Buffer fresh, Buffer::Allocate(bytes));
    one->push_back({std::move(fresh)});
  }
  const Buffer& buffer = one->front().buffer;
  taken_bytes_ += buffer.size();
  return Buffer(one, buffer.data(), bytes);
}

void Recycler::Keep(Spares& one) {
  const ForkSafeLock lock(mutex_);
  if (kept_bytes_ + one.front().buffer.size() > taken_bytes_) return;
  kept_bytes_ += one.front().buffer.size();
  one.front().is_stale = false;
  spares_.splice(spares_.begin(), one);
}

}  // namespace weldnn
