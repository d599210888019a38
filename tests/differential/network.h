// A GraphBuilder that makes up seeded data, and checks the compiler on it.

#ifndef WELDNN_TESTS_DIFFERENTIAL_NETWORK_H_
#define WELDNN_TESTS_DIFFERENTIAL_NETWORK_H_

#include <cstdint>
#include <random>
#include <vector>

#include "base/dim.h"
#include "base/value_type.h"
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

  // Integers are drawn from the same range, rounded and saturated. An extent
  // may be a Dim::Named.
  Operand In(const Dims& shape, DataType type = DataType::kFloat32,
             test::Range range = {});
  Operand In(const Tensor& values);
  Operand Weights(const Shape& shape, DataType type = DataType::kFloat32,
                  test::Range range = {});
  // A batch norm with constant statistics.
  Operand Norm(Operand x, int64_t axis);

  // From `low` to `high`, inclusive.
  int64_t Draw(int64_t low, int64_t high);
  bool OneIn(int64_t n) { return Draw(1, n) == 1; }
  template <typename T>
  T Pick(const std::vector<T>& choices) {
    return choices[Draw(0, std::ssize(choices) - 1)];
  }

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method)
  const Shape& ShapeOf(Operand x) const { return TypeOf(x).shape; }
  Dims DimsOf(Operand x) const { return GraphBuilder::ShapeOf(x); }
  Graph Finish(const std::vector<Operand>& outputs) const;

  // Compares compiled code with the reference evaluator: on one thread, on
  // three (which must give the same bits), and by the seed either unfused or
  // for another target. Except on AArch64, each buffer ends at a guard page,
  // and the workspace starts as NaN.
  void Check(const std::vector<Operand>& outputs) const;

  // The same for open sizes, in every variant. Each compiles one program, which
  // must serve all the `calls`.
  void CheckAt(const std::vector<Operand>& outputs,
               const std::vector<Sizes>& calls);

 private:
  struct OpenInput {
    size_t index;
    ValueType type;
    test::Range range;
  };

  Tensor Fill(const TensorType& type, test::Range range);
  // Makes up the open ones anew.
  std::vector<Tensor> InputsAt(const Sizes& sizes);

  std::mt19937 random_;
  uint32_t variant_;
  std::vector<Tensor> inputs_;  // Empty where open.
  std::vector<OpenInput> open_inputs_;
};

}  // namespace weldnn::test

#endif  // WELDNN_TESTS_DIFFERENTIAL_NETWORK_H_
