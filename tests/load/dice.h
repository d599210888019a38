// What the threads that call sessions have in common.

#ifndef WELDNN_TESTS_LOAD_DICE_H_
#define WELDNN_TESTS_LOAD_DICE_H_

#include <cstdint>
#include <random>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "weldnn/session.h"

namespace weldnn::test {

// One thread's choices.
class Dice {
 public:
  explicit Dice(uint32_t seed) : random_(seed) {}

  int64_t Between(int64_t least, int64_t most) {
    return std::uniform_int_distribution(least, most)(random_);
  }
  bool OneIn(int64_t count) { return Between(1, count) == 1; }

 private:
  std::mt19937 random_;
};

inline Tensor Filled(const TensorType& type,
                     absl::FunctionRef<Number(int64_t index)> element) {
  if (type.element_count() == 0) return {type};
  Tensor tensor = Tensor::Zeros(type).value();
  for (int64_t i = 0; i < type.element_count(); ++i) tensor.Set(i, element(i));
  return tensor;
}

inline Tensor Full(const TensorType& type, Number value) {
  return Filled(type, [&](int64_t /*index*/) { return value; });
}

// One of write_models.py's.
inline Session OpenModel(const Context& context, std::string_view name,
                         const SessionOptions& options) {
  return Session::Open(context, absl::StrCat("tests/load/", name, ".onnx"),
                       options)
      .value();
}

}  // namespace weldnn::test

#endif  // WELDNN_TESTS_LOAD_DICE_H_
