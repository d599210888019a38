// Memory for a tensor that grows by rows, as a decoder's cache does. A call's
// result is a view of the rows so far. If that view comes back and still ends
// where the rows do, the next ones are written behind it. Any other is copied,
// so rows that have been handed out never change.

#ifndef WELDNN_API_SESSION_ROOM_H_
#define WELDNN_API_SESSION_ROOM_H_

#include <atomic>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "weldnn/session.h"

namespace weldnn {

class Room {
 public:
  // For matrices of `capacity` rows. The first ones are those of `past`, which
  // lies in `old` or, if that is null, is dense. `rows` are taken.
  static absl::StatusOr<std::shared_ptr<Room>> Create(const InputView& past,
                                                      const Room* old,
                                                      int64_t rows,
                                                      int64_t capacity);

  Room(Buffer memory, int64_t matrices, int64_t row_bytes, int64_t capacity,
       int64_t rows)
      : memory_(std::move(memory)),
        matrices_(matrices),
        row_bytes_(row_bytes),
        capacity_(capacity),
        rows_(rows) {}

  const Buffer& memory() const { return memory_; }
  int64_t capacity() const { return capacity_; }

  // In bytes, of a view of its first rows. Empty if `shape` is not that of one.
  std::vector<int64_t> Strides(absl::Span<const int64_t> shape,
                               int64_t element_bytes) const;

  // Takes the rows [from, to), if they are the next ones.
  bool Take(int64_t from, int64_t to) {
    return to <= capacity_ && rows_.compare_exchange_strong(from, to);
  }

 private:
  Buffer memory_;
  const int64_t matrices_;
  const int64_t row_bytes_;
  const int64_t capacity_;
  std::atomic<int64_t> rows_;
};

// Those of a call's tensors, by the session's numbers. A dense one has none.
struct Rooms {
  absl::InlinedVector<std::shared_ptr<Room>, 8> inputs;
  absl::InlinedVector<std::shared_ptr<Room>, 8> outputs;
};

inline int64_t RowsOf(absl::Span<const int64_t> shape) {
  return shape[shape.size() - 2];
}

}  // namespace weldnn

#endif  // WELDNN_API_SESSION_ROOM_H_
