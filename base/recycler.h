// Keeps the large buffers that a session's callers let go of, for its next
// call: new pages take longer to fault in than most kernels take to fill them.
// It keeps no more than the latest call took, and none that a whole call has
// left.

#ifndef WELDNN_BASE_RECYCLER_H_
#define WELDNN_BASE_RECYCLER_H_

#include <atomic>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>

#include "absl/status/statusor.h"
#include "weldnn/buffer.h"

namespace weldnn {

// Must be owned by a shared_ptr. Any number of threads may use one at once.
class Recycler : public std::enable_shared_from_this<Recycler> {
 public:
  // While one lives, this thread's large buffers come from `recycler`, which
  // may be null. Those under a MemoryBudget never do.
  class Scope {
   public:
    explicit Scope(Recycler* recycler);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    Recycler* outer_;
  };

  // That of this thread's innermost Scope, if it is for buffers of that size.
  static Recycler* For(int64_t bytes);

  void StartCall();
  absl::StatusOr<Buffer> Allocate(int64_t bytes);

 private:
  struct Spare {
    Buffer buffer;
    bool is_stale = false;  // Whether it was here when the latest call began.
  };
  // Moving one between lists allocates nothing, and so cannot fail.
  using Spares = std::list<Spare>;

  void Keep(Spares& one);

  std::mutex mutex_;
  Spares spares_;
  std::atomic<int64_t> taken_bytes_ = 0;  // By the latest call.
  std::atomic<int64_t> kept_bytes_ = 0;
};

}  // namespace weldnn

#endif  // WELDNN_BASE_RECYCLER_H_
