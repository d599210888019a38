#include "tools/cli/running/outputs.h"

#include <cmath>
#include <string>
#include <vector>

#include "gtest/gtest.h"

namespace weldnn::cli {
namespace {

Tensor Of(const std::vector<Number>& values,
          DataType type = DataType::kFloat32) {
  Tensor tensor = Tensor::Zeros({type, {std::ssize(values)}}).value();
  for (int i = 0; i < std::ssize(values); ++i) tensor.Set(i, values[i]);
  return tensor;
}

bool Matches(const Tensor& actual, const Tensor& expected) {
  return Compare(actual, expected, 1e-3).ok();
}

TEST(Compare, JudgesFloatsByTheLargestFiniteValue) {
  const Tensor expected = Of({-1000, 0, INFINITY});
  EXPECT_TRUE(Matches(Of({-1000, 0.9, INFINITY}), expected));
  EXPECT_EQ(
      Compare(Of({-1000, 1.5, INFINITY}), expected, 1e-3).status().message(),
      "1 of 3 elements differ from the reference by more than 1; "
      "element 1 is 1.5, but should be 0");
  EXPECT_FALSE(Matches(Of({1e-20}), Of({0})));
}

TEST(Compare, NeedsNaNsInfinitiesAndIntegersToMatch) {
  EXPECT_TRUE(Matches(Of({NAN, 1}), Of({NAN, 1})));
  EXPECT_FALSE(Matches(Of({NAN, 1}), Of({0, 1})));
  EXPECT_FALSE(Matches(Of({0, 1}), Of({NAN, 1})));
  EXPECT_FALSE(Matches(Of({-INFINITY}), Of({INFINITY})));
  EXPECT_FALSE(Matches(Of({INT64_MAX}, DataType::kInt64),
                       Of({INT64_MAX - 1}, DataType::kInt64)));
}

TEST(Summarize, ListsFewElementsAndDescribesMany) {
  EXPECT_EQ(Summarize(Of({1.5, -2})), "[1.5, -2]");
  EXPECT_EQ(Summarize(Of({NAN, 1, 2, 3, 8, 4, 5, 6, 7})),
            "min 1, mean 4.5, max 8 at index 4, 1 NaN");
}

TEST(FileNames, AreSafeAndDistinct) {
  const std::vector<Port> ports = {{"a/b"},   {"a_b"},  {"a:b"},
                                   {"a_b_2"}, {"../x"}, {"é-1"}};
  EXPECT_EQ(FileNames(ports),
            (std::vector<std::string>{"a_b_3.npy", "a_b.npy", "a_b_4.npy",
                                      "a_b_2.npy", ".._x.npy", "_-1.npy"}));
  EXPECT_EQ(FileNames({{"y"}, {"Y"}}),
            (std::vector<std::string>{"y.npy", "Y_2.npy"}));
}

}  // namespace
}  // namespace weldnn::cli
