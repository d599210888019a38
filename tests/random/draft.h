// A random graph as it grows. Each node is evaluated as it is added, so that
// only values that would show a fault are built upon.

#ifndef WELDNN_TESTS_RANDOM_DRAFT_H_
#define WELDNN_TESTS_RANDOM_DRAFT_H_

#include <cstdint>
#include <map>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "base/dim.h"
#include "base/value_type.h"
#include "tests/random/calls.h"
#include "tests/random/sample.h"

namespace weldnn::test {

using Ints = std::vector<int64_t>;

struct Interval {
  double low = -2;
  double high = 2;
};

// Sets the lists of sizes that may be open.
Attributes WithSizes(Attributes attributes,
                     const std::map<std::string, Dims>& lists);

class Draft {
 public:
  // With `is_open`, the graph has open sizes, and is evaluated at one call's.
  Draft(uint32_t seed, bool is_open);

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
  // A number, or a formula that stays between the two.
  Dim DrawSize(const Dim& low, const Dim& high);
  int64_t Divisor(const Dim& n);
  // With as many elements as `shape`.
  Dims Factors(const Dims& shape, int64_t rank);
  // In an open graph, mostly a new open size that is `size` for now; it is to
  // be multiplied by `rest`. Otherwise `size`.
  Dim MaybeOpen(const Dim& size, const Dim& rest);
  // A shape that broadcasts to `shape`.
  Dims Narrowed(Dims shape);

  // About how many elements this graph's tensors have.
  int64_t budget() const { return budget_; }
  bool is_open() const { return is_open_; }
  // In the call that the graph is drawn at.
  int64_t Now(const Dim& size) const;

  Dims shape(ValueId x) const { return sample_.graph.values[x].type.shape; }
  int64_t rank(ValueId x) const { return tensors_[x].type.rank(); }
  int64_t count(ValueId x) const { return Now(Product(shape(x))); }
  DataType type(ValueId x) const { return tensors_[x].type.data_type; }
  Interval Extremes(ValueId x) const;

  // New values, of random elements. An input may get other formulas than it is
  // asked for, which are equal in each call. A constant has the sizes of Now.
  ValueId Input(const ValueType& type, Interval interval = {});
  ValueId Constant(const ValueType& type, Interval interval = {});
  // An input, a constant, or an operator on constants.
  ValueId Leaf(const ValueType& type, Interval interval = {});
  // `value`, in the data type of `like`.
  ValueId Scalar(ValueId like, double value);
  // An earlier value of this type if there is one, and else a leaf.
  ValueId Partner(const ValueType& type, Interval interval = {});
  // A partner, or half of the time kNoValue.
  ValueId Optional(const ValueType& type, Interval interval = {});

  // The first result. A node that is invalid or too large, or that too few
  // calls suit, ends the attempt.
  ValueId Add(Op op, std::vector<ValueId> operands, Attributes attributes = {});
  ValueId Reshape(ValueId x, const Dims& shape);
  ValueId Transpose(ValueId x, const Ints& permutation);
  ValueId Cast(ValueId x, DataType type);

  // Adds the nodes that `step` does, unless their result is dull, huge or not
  // finite.
  bool Attempt(absl::FunctionRef<ValueId()> step);
  // The results so far that are none of those, the latest last.
  const std::vector<ValueId>& pool() const { return pool_; }

  // One graph with the inputs of each of its calls, the drawn one first.
  std::vector<Sample> Finish(const std::vector<ValueId>& outputs);

 private:
  Tensor Fill(const TensorType& type, Interval interval);
  ValueId AddInput(const ValueType& type, Interval interval);
  ValueId AddConstant(const Tensor& tensor);
  ValueId OpenLeaf(const ValueType& type, Interval interval);
  bool KeepCallsFor(const std::vector<ValueType>& types, size_t first_demand);
  bool IsTelling(ValueId x) const;

  std::mt19937_64 random_;
  int64_t budget_;
  bool is_open_;
  Calls calls_;
  Sample sample_;
  std::map<std::string, Interval> intervals_;  // Of the inputs.
  std::vector<Tensor> tensors_;                // By ValueId.
  std::vector<ValueId> pool_;
};

}  // namespace weldnn::test

#endif  // WELDNN_TESTS_RANDOM_DRAFT_H_
