// A GraphBuilder that makes up seeded data, and checks the compiler on it.

#ifndef WELDNN_TESTS_DIFFERENTIAL_NETWORK_H_
#define WELDNN_TESTS_DIFFERENTIAL_NETWORK_H_

#include <cstdint>
#include <random>
#include <vector>

#include "weldnn/builder.h"
#include "weldnn/tensor.h"

namespace weldnn::test {

struct Range {
  double low = -2;
  double high = 2;
};

class Network : public GraphBuilder {
 public:
  explicit Network(uint32_t seed = 1) : random_(seed), variant_(seed) {}

  // Integers are drawn from the same range, rounded and saturated.
  Operand In(const Shape& shape, DataType type = DataType::kFloat32,
             Range range = {});
  Operand In(const Tensor& values);
  Operand Weights(const Shape& shape, DataType type = DataType::kFloat32,
                  Range range = {});
  // A batch norm with constant statistics.
  Operand Norm(Operand x, int64_t axis);

  // From `low` to `high`, inclusive.
  int64_t Draw(int64_t low, int64_t high);
  bool OneIn(int64_t n) { return Draw(1, n) == 1; }
  template <typename T>
  T Pick(const std::vector<T>& choices) {
    return choices[Draw(0, std::ssize(choices) - 1)];
  }

  const Shape& ShapeOf(Operand x) const { return TypeOf(x).shape; }
  Graph Finish(const std::vector<Operand>& outputs) const;

  // Compares compiled code with the reference evaluator: on one thread, on
  // three (which must give the same bits), and by the seed either unfused or
  // for another target. Except on AArch64, each buffer ends at a guard page,
  // and the workspace starts as NaN.
  void Check(const std::vector<Operand>& outputs) const;

 private:
  Tensor Fill(const TensorType& type, Range range);

  std::mt19937 random_;
  uint32_t variant_;
  std::vector<Tensor> inputs_;
};

}  // namespace weldnn::test

#endif  // WELDNN_TESTS_DIFFERENTIAL_NETWORK_H_
