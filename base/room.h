// Memory for a tensor that grows by rows, as a decoder's cache does. Each of
// its matrices has room for more rows than the tensor has, so its bytes are
// more than its type says. If the tensor comes back and still ends where the
// rows do, the next ones are written behind it. Any other is copied, so rows
// that have been handed out never change.

#ifndef WELDNN_BASE_ROOM_H_
#define WELDNN_BASE_ROOM_H_

#include <atomic>
#include <cstdint>
#include <memory>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "weldnn/tensor.h"

namespace weldnn {

// A tensor's elements, which may lie in a room.
struct Contents {
  DataType data_type;
  absl::Span<const int64_t> shape;
  const void* data;
  int64_t bytes;

  static Contents Of(const Tensor& tensor) {
    return {tensor.type.data_type, tensor.type.shape, tensor.data.data(),
            tensor.data.size()};
  }
};

inline int64_t RowsOf(absl::Span<const int64_t> shape) {
  return shape[shape.size() - 2];
}

class Room : public std::enable_shared_from_this<Room> {
 public:
  // For matrices of `capacity` rows, of which `rows` are taken. The first ones
  // are a copy of `past`.
  static absl::StatusOr<std::shared_ptr<Room>> Create(const Contents& past,
                                                      int64_t rows,
                                                      int64_t capacity);
  // The one whose first rows they are, if they are not all of it.
  static std::shared_ptr<Room> Of(const Contents& elements);

  Room(const Room&) = delete;
  Room& operator=(const Room&) = delete;
  ~Room();

  // It keeps the room.
  Buffer memory() const {
    return {shared_from_this(), memory_.data(), memory_.size()};
  }
  int64_t capacity() const { return capacity_; }

  // Takes the rows [from, to), if they are the next ones.
  bool Take(int64_t from, int64_t to) {
    return to <= capacity_ && rows_.compare_exchange_strong(from, to);
  }

 private:
  Room(Buffer memory, int64_t row_bytes, int64_t capacity, int64_t rows);

  const Buffer memory_;
  const int64_t row_bytes_;
  const int64_t capacity_;
  std::atomic<int64_t> rows_;
};

// With no room between the matrices.
absl::StatusOr<Buffer> DenseCopy(const Contents& elements);

}  // namespace weldnn

#endif  // WELDNN_BASE_ROOM_H_
