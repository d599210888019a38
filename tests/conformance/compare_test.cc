#include "tests/conformance/compare.h"

#include <cmath>
#include <cstdint>

#include "gtest/gtest.h"

namespace weldnn::conformance {
namespace {

using enum DataType;

Tolerance Ulp(double value) { return {Tolerance::Metric::kUlp, value}; }
Tolerance Atol(double value) { return {Tolerance::Metric::kAbsolute, value}; }

TEST(CompareTest, Float32CountsStepsThroughZero) {
  EXPECT_TRUE(IsWithin(Ulp(0), kFloat32, 0.1F, 0.1));
  EXPECT_TRUE(IsWithin(Ulp(0), kFloat32, -0.0, 0.0));
  EXPECT_TRUE(IsWithin(Ulp(2), kFloat32, -0x1p-149, 0x1p-149));
  EXPECT_FALSE(IsWithin(Ulp(1), kFloat32, -0x1p-149, 0x1p-149));
}

TEST(CompareTest, Float16ComparesRawBits) {
  EXPECT_TRUE(IsWithin(Ulp(0), kFloat16, -0.0, 0.0));
  EXPECT_TRUE(IsWithin(Ulp(1), kFloat16, 1 + 0x1p-10, 1.0));
  EXPECT_FALSE(IsWithin(Ulp(0), kFloat16, 1 + 0x1p-10, 1.0));
  EXPECT_FALSE(IsWithin(Ulp(1000), kFloat16, -0x1p-24, 0x1p-24));
}

TEST(CompareTest, IntegersAreExact) {
  EXPECT_FALSE(IsWithin(Ulp(0), kInt64, INT64_MAX, INT64_MAX - 1));
  EXPECT_FALSE(IsWithin(Ulp(1), kInt64, INT64_MAX, INT64_MIN));
  EXPECT_TRUE(IsWithin(Ulp(1), kUint64, UINT64_MAX, UINT64_MAX - 1));
}

TEST(CompareTest, AbsoluteUsesTheNumberAsWritten) {
  EXPECT_TRUE(IsWithin(Atol(0.25), kFloat16, 2048.0, 2048.25));
  EXPECT_FALSE(IsWithin(Atol(0.25), kFloat16, 2048.0, 2048.5));
}

TEST(CompareTest, NonFiniteValuesMustMatch) {
  EXPECT_TRUE(IsWithin(Ulp(0), kFloat32, -NAN, NAN));
  EXPECT_TRUE(IsWithin(Atol(1), kFloat32, INFINITY, INFINITY));
  EXPECT_FALSE(IsWithin(Atol(1), kFloat32, -INFINITY, INFINITY));
  EXPECT_FALSE(IsWithin(Ulp(9), kFloat16, INFINITY, 65504.0));
  EXPECT_FALSE(IsWithin(Atol(1), kFloat32, NAN, 0.0));
  EXPECT_FALSE(IsWithin(Atol(1), kFloat32, 0.0, NAN));
}

TEST(CompareTest, ReportsTheFirstMiss) {
  const Tensor zeros = Tensor::Zeros({kInt32, {4}}).value();
  EXPECT_EQ(Compare(Ulp(1), zeros, [](int64_t i) { return i; }).message(),
            "2 of 4 elements are off by more than 1 ULP; element 2 is 0, but "
            "should be 2");
}

}  // namespace
}  // namespace weldnn::conformance
