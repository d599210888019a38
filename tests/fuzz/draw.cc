#include "tests/fuzz/draw.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/memory_budget.h"

namespace weldnn::fuzz {

int64_t Draw::Between(int64_t least, int64_t most) {
  return std::uniform_int_distribution(least, most)(random_);
}

int64_t Draw::Size(const DimOptions& options) {
  const int64_t size = OneIn(8)   ? options.max - Between(0, 1)
                       : OneIn(8) ? int64_t{1} << Between(3, 30)
                       : OneIn(4) ? options.hint + Between(-1, 1)
                                  : Between(1, 6);
  return std::clamp(size, options.min, options.max);
}

Tensor Draw::Tame(const TensorType& type) {
  if (type.element_count() == 0) return {type};
  const MemoryBudget::Scope unlimited(nullptr);
  Tensor tensor = Tensor::Zeros(type).value();
  for (int64_t i = 0; i < type.element_count(); ++i) {
    tensor.Set(i, IsFloat(type.data_type)
                      ? static_cast<double>(Between(-4, 8)) / 8
                      : static_cast<double>(Between(0, 2)));
  }
  return tensor;
}

Tensor Draw::Wild(const TensorType& type) {
  constexpr auto kNumbers = std::to_array<double>(
      {-1, -2, 3, 5, 64, 1e5, 0x1p31, -0x1p31, 1e30, INFINITY, -INFINITY, NAN});
  Tensor tensor = Tame(type);
  const int64_t rarity = Between(1, 8);
  for (int64_t i = 0; i < type.element_count(); ++i) {
    if (OneIn(rarity))
      tensor.Set(i, kNumbers[Between(0, std::ssize(kNumbers) - 1)]);
  }
  return tensor;
}

}  // namespace weldnn::fuzz
