// Host memory seen through strides, and quick loops over it.

#ifndef WELDNN_PASSES_COMMON_STRIDED_ARRAY_H_
#define WELDNN_PASSES_COMMON_STRIDED_ARRAY_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "absl/status/statusor.h"
#include "graph/prim/graph.h"
#include "weldnn/buffer.h"

namespace weldnn::passes {

struct StridedArray {
  Buffer owner;
  std::byte* data = nullptr;  // The first element; maybe unaligned.
  Shape shape;
  std::vector<int64_t> strides;  // In bytes.
  int64_t element_bytes = 0;

  static StridedArray Of(Buffer buffer, const TensorType& type);
  // With its axes in the order that `like` has in memory, so that a loop over
  // both streams through both; otherwise row-major.
  static absl::StatusOr<StridedArray> Allocate(
      const TensorType& type, const StridedArray* like = nullptr);

  StridedArray Viewed(const prim::View& view, const Shape& to) const;
  // These copy only if they must.
  absl::StatusOr<StridedArray> Reshaped(const Shape& to) const;
  absl::StatusOr<StridedArray> Dense() const;

  // The axes, from the one with the longest stride to the one with the
  // shortest.
  std::vector<int> MemoryOrder() const;
};

template <typename T>
T Read(const std::byte* at) {
  T value;
  std::memcpy(&value, at, sizeof(T));
  return value;
}

template <typename T>
void Write(std::byte* at, T value) {
  std::memcpy(at, &value, sizeof(T));
}

// Calls `f` with the addresses of each element in all arrays, in the order in
// which the first lies in memory. That one gives the shape.
template <size_t N, typename F>
void ForEachElement(const std::array<const StridedArray*, N>& arrays, F f) {
  using Pointers = std::array<std::byte*, N>;
  struct Loop {
    int64_t extent;
    std::array<int64_t, N> strides;
  };
  std::vector<Loop> loops = {{1, {}}};
  for (int axis : arrays[0]->MemoryOrder()) {
    Loop loop{arrays[0]->shape[axis], {}};
    if (loop.extent == 1) continue;
    bool continues = true;
    for (size_t i = 0; i < N; ++i) {
      loop.strides[i] = arrays[i]->strides[axis];
      continues =
          continues && loops.back().strides[i] == loop.extent * loop.strides[i];
    }
    if (continues) {
      loops.back() = {loops.back().extent * loop.extent, loop.strides};
    } else {
      loops.push_back(loop);
    }
  }
  const auto run = [&](const auto& self, size_t depth, Pointers at) -> void {
    const auto [extent, strides] = loops[depth];
    const auto advance = [&] {
      for (size_t i = 0; i < N; ++i) at[i] += strides[i];
    };
    if (depth + 1 == loops.size()) {
      for (int64_t n = 0; n < extent; ++n, advance()) f(at);
    } else {
      for (int64_t n = 0; n < extent; ++n, advance()) self(self, depth + 1, at);
    }
  };
  Pointers first;
  for (size_t i = 0; i < N; ++i) first[i] = arrays[i]->data;
  run(run, 0, first);
}

void Copy(const StridedArray& from, const StridedArray& to);

}  // namespace weldnn::passes

#endif  // WELDNN_PASSES_COMMON_STRIDED_ARRAY_H_
