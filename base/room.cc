#include "base/room.h"

#include <cstring>
#include <map>
#include <mutex>
#include <utility>

#include "base/fork.h"
#include "base/status.h"

namespace weldnn {
namespace {

// All rooms, by their addresses: C and NumPy give back nothing else.
struct Directory {
  std::mutex mutex;
  std::map<const void*, std::weak_ptr<Room>> rooms;
};

std::unique_ptr<Directory> NewDirectory() {
  return std::make_unique<Directory>();
}
Directory& TheDirectory() { return *MadeOnce<NewDirectory>(); }

// Sizes that a caller has made up may wrap around, and then fit no room.
int64_t BytesOf(DataType type, absl::Span<const int64_t> shape) {
  int64_t bits = BitWidth(type);
  for (const int64_t extent : shape) {
    if (extent < 0 || __builtin_mul_overflow(bits, extent, &bits)) return -1;
  }
  return bits / 8;
}

int64_t RowBytes(const Contents& x) {
  return BytesOf(x.data_type, x.shape.last(1));
}

// Of one row of each matrix.
int64_t LayerBytes(const Contents& x) {
  Shape shape(x.shape.begin(), x.shape.end());
  shape.end()[-2] = 1;
  return BytesOf(x.data_type, shape);
}

// Into matrices of `capacity` rows.
absl::StatusOr<Buffer> CopyRows(const Contents& x, int64_t capacity) {
  const int64_t row_bytes = RowBytes(x);
  const int64_t matrices = LayerBytes(x) / row_bytes;
  WELDNN_ASSIGN_OR_RETURN(Buffer copy,
                          Buffer::Allocate(matrices * capacity * row_bytes));
  for (int64_t i = 0; i < matrices; ++i) {
    std::memcpy(
        copy.mutable_data() + i * capacity * row_bytes,
        static_cast<const std::byte*>(x.data) + i * (x.bytes / matrices),
        RowsOf(x.shape) * row_bytes);
  }
  return copy;
}

}  // namespace

Room::Room(Buffer memory, int64_t row_bytes, int64_t capacity, int64_t rows)
    : memory_(std::move(memory)),
      row_bytes_(row_bytes),
      capacity_(capacity),
      rows_(rows) {}

Room::~Room() {
  Directory& directory = TheDirectory();
  const ForkSafeLock lock(directory.mutex);
  directory.rooms.erase(memory_.data());
}

absl::StatusOr<std::shared_ptr<Room>> Room::Create(const Contents& past,
                                                   int64_t rows,
                                                   int64_t capacity) {
  WELDNN_ASSIGN_OR_RETURN(Buffer memory, CopyRows(past, capacity));
  Directory& directory = TheDirectory();
  std::shared_ptr<Room> room(
      new Room(std::move(memory), RowBytes(past), capacity, rows));
  const ForkSafeLock lock(directory.mutex);
  directory.rooms[room->memory_.data()] = room;
  return room;
}

std::shared_ptr<Room> Room::Of(const Contents& elements) {
  const auto& [type, shape, data, bytes] = elements;
  if (shape.size() < 3 || bytes == BytesOf(type, shape)) return nullptr;
  std::shared_ptr<Room> room;  // If it is the last, it goes after the lock.
  {
    Directory& directory = TheDirectory();
    const ForkSafeLock lock(directory.mutex);
    if (const auto found = directory.rooms.find(data);
        found != directory.rooms.end())
      room = found->second.lock();
  }
  const bool fits = room && bytes == room->memory_.size() &&
                    RowBytes(elements) == room->row_bytes_ &&
                    LayerBytes(elements) == bytes / room->capacity_ &&
                    RowsOf(shape) >= 0 && RowsOf(shape) <= room->rows_;
  return fits ? room : nullptr;
}

absl::StatusOr<Buffer> DenseCopy(const Contents& elements) {
  return Room::Of(elements) ? CopyRows(elements, RowsOf(elements.shape))
                            : Buffer::CopyOf(elements.data, elements.bytes);
}

}  // namespace weldnn
