// A random graph as it grows. Each node is evaluated as it is added, so that
// only values that would show a fault are built upon.

#ifndef WELDNN_TESTS_RANDOM_DRAFT_H_
#define WELDNN_TESTS_RANDOM_DRAFT_H_

#include <cstdint>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "tests/random/sample.h"

namespace weldnn::test {

using Ints = std::vector<int64_t>;

struct Interval {
  double low = -2;
  double high = 2;
};

class Draft {
 public:
  explicit Draft(uint32_t seed);

  // Choices. Bounds are inclusive.
  int64_t Draw(int64_t low, int64_t high);
  double Real(Interval interval = {});
  bool OneIn(int64_t n) { return Draw(1, n) == 1; }
  template <typename T = int64_t>
  T Pick(const std::vector<T>& choices) {
    return choices[Draw(0, std::ssize(choices) - 1)];
  }
  int64_t Axis(ValueId x) { return Draw(0, rank(x) - 1); }
  Ints Axes(ValueId x);
  Ints Permutation(int64_t rank);
  int64_t Divisor(int64_t n);
  // With `count` elements.
  Shape Factors(int64_t count, int64_t rank);
  // A shape that broadcasts to `shape`.
  Shape Narrowed(Shape shape);

  // About how many elements this graph's tensors have.
  int64_t budget() const { return budget_; }
  Shape shape(ValueId x) const { return tensors_[x].type.shape; }
  int64_t rank(ValueId x) const { return tensors_[x].type.rank(); }
  int64_t count(ValueId x) const { return tensors_[x].type.element_count(); }
  DataType type(ValueId x) const { return tensors_[x].type.data_type; }
  Interval Extremes(ValueId x) const;

  // New values, of random elements.
  ValueId Input(const TensorType& type, Interval interval = {});
  ValueId Constant(const TensorType& type, Interval interval = {});
  // An input, a constant, or an operator on constants.
  ValueId Leaf(const TensorType& type, Interval interval = {});
  // `value`, in the data type of `like`.
  ValueId Scalar(ValueId like, double value);
  // An earlier value of this type if there is one, and else a leaf.
  ValueId Partner(const TensorType& type, Interval interval = {});
  // A partner, or half of the time kNoValue.
  ValueId Optional(const TensorType& type, Interval interval = {});

  // The first result. A node that is invalid or too large spoils the attempt,
  // and gives its first operand.
  ValueId Add(Op op, std::vector<ValueId> operands, Attributes attributes = {});
  ValueId Reshape(ValueId x, const Shape& shape);
  ValueId Transpose(ValueId x, const Ints& permutation);
  ValueId Cast(ValueId x, DataType type);

  // Adds the nodes that `step` does, unless their result is dull, huge or not
  // finite.
  bool Attempt(absl::FunctionRef<ValueId()> step);
  // The results so far that are none of those, the latest last.
  const std::vector<ValueId>& pool() const { return pool_; }

  Sample Finish(const std::vector<ValueId>& outputs) const;

 private:
  Tensor Fill(const TensorType& type, Interval interval);
  ValueId AddConstant(const Tensor& tensor);
  bool IsTelling(ValueId x) const;

  std::mt19937_64 random_;
  int64_t budget_;
  Sample sample_;
  std::vector<Tensor> tensors_;  // By ValueId.
  std::vector<ValueId> pool_;
  bool spoiled_ = false;
};

}  // namespace weldnn::test

#endif  // WELDNN_TESTS_RANDOM_DRAFT_H_
