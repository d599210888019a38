// Memory with shared ownership, so that weights are never copied to be kept.

#ifndef WELDNN_BUFFER_H_
#define WELDNN_BUFFER_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "absl/status/statusor.h"

namespace weldnn {

// A copy refers to the same bytes. Only the code that allocated a buffer writes
// to it, and only before sharing it.
class Buffer {
 public:
  // Of what `Allocate` returns: a cache line, and the widest vector.
  static constexpr int64_t kAlignment = 64;

  Buffer() = default;
  // Refers to `data`, and keeps `owner` alive for as long as it does.
  Buffer(const std::shared_ptr<const void>& owner, const void* data,
         int64_t size)
      : data_(owner, static_cast<std::byte*>(const_cast<void*>(data))),
        size_(size) {}

  // For a read-only mapping of a file, which `owner` unmaps.
  static Buffer OfMapping(const std::shared_ptr<const void>& owner,
                          int64_t size);

  // The bytes are not initialized, except under a MemoryBudget. Running out of
  // memory is an error.
  static absl::StatusOr<Buffer> Allocate(int64_t size);
  static absl::StatusOr<Buffer> CopyOf(const void* data, int64_t size);

  Buffer Slice(int64_t offset, int64_t size) const {
    Buffer slice(data_, data() + offset, size);
    slice.is_mapped_ = is_mapped_;
    return slice;
  }

  // The pages of a mapping stop counting as the process's memory, until they
  // are read again. Other buffers are left alone.
  void Evict() const;

  const std::byte* data() const { return data_.get(); }
  std::byte* mutable_data() { return data_.get(); }
  int64_t size() const { return size_; }

 private:
  std::shared_ptr<std::byte> data_;
  int64_t size_ = 0;
  bool is_mapped_ = false;
};

}  // namespace weldnn

#endif  // WELDNN_BUFFER_H_
