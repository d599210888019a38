// The calls that are made of what a reader has accepted. They follow from the
// file's bytes, so that a find can be repeated.

#ifndef WELDNN_TESTS_FUZZ_DRAW_H_
#define WELDNN_TESTS_FUZZ_DRAW_H_

#include <cstdint>
#include <functional>
#include <random>
#include <string_view>

#include "weldnn/dim.h"
#include "weldnn/tensor.h"

namespace weldnn::fuzz {

class Draw {
 public:
  explicit Draw(std::string_view bytes)
      : random_(std::hash<std::string_view>()(bytes)) {}

  int64_t Between(int64_t least, int64_t most);
  bool OneIn(int64_t count) { return Between(1, count) == 1; }

  // Within the bounds: mostly small, but also at or near their ends.
  int64_t Size(const DimOptions& options);

  // Of small numbers, which are not negative if they are integers.
  Tensor Tame(const TensorType& type);
  // Some numbers are negative, not finite, or at the ends of a range.
  Tensor Wild(const TensorType& type);

 private:
  std::mt19937_64 random_;
};

}  // namespace weldnn::fuzz

#endif  // WELDNN_TESTS_FUZZ_DRAW_H_
