// Holds the functions of float64 against the C library's of long double.

#include "codegen/math/float64.h"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>
#include <random>
#include <vector>

#include "base/element.h"
#include "codegen/math/math.h"
#include "gtest/gtest.h"
#include "tests/codegen/math/harness.h"

namespace weldnn::codegen {
namespace {

using Doubles = std::vector<double>;
using Long = long double;  // NOLINT(google-runtime-float)

constexpr double kInfinity = std::numeric_limits<double>::infinity();

const Doubles& Special() {
  static const Doubles special = {0.0,
                                  -0.0,
                                  1,
                                  -1,
                                  2,
                                  -2,
                                  3,
                                  -3,
                                  kInfinity,
                                  -kInfinity,
                                  NAN,
                                  0.5,
                                  DBL_MAX,
                                  -DBL_MAX,
                                  DBL_MIN,
                                  DBL_TRUE_MIN,
                                  std::numbers::pi};
  return special;
}

// Any bits, and numbers of each size that the functions tell apart.
Doubles Samples(uint64_t seed) {
  std::mt19937_64 engine(seed);
  std::uniform_real_distribution<double> unit(-1, 1);
  Doubles x;
  for (int i = 0; i < 20000; ++i) {
    x.push_back(std::bit_cast<double>(engine()));
    for (const double size : {1e-3, 1.0, 4.0, 40.0, 760.0, 3e6})
      x.push_back(size * unit(engine));
  }
  std::ranges::shuffle(x, engine);
  for (const double a : Special()) {
    for (const double b : Special()) x.push_back(seed == 0 ? a : b);
  }
  return x;
}

double UlpError(double actual, Long exact) {
  const auto nearest = static_cast<double>(exact);
  if (std::isnan(actual) && std::isnan(nearest)) return 0;
  if (std::signbit(actual) != std::signbit(nearest)) return kInfinity;
  if (actual == nearest) return 0;
  if (!std::isfinite(actual) || !std::isfinite(nearest)) return kInfinity;
  const int exponent = std::ilogb(std::max(std::abs(nearest), DBL_MIN));
  return static_cast<double>(
      std::ldexp(std::abs(actual - exact), DBL_MANT_DIG - 1 - exponent));
}

// docs/numerics.md has the bounds.
void ExpectWithin(double bound, absl::FunctionRef<Value(Value, Value)> function,
                  Long (*exact)(Long, Long)) {
  const Doubles x = Samples(0);
  const Doubles y = Samples(1);
  const Machine host = Machines().front();
  for (const int lanes : {1, host.target.lanes}) {
    const Doubles actual =
        Loop(function, Scalar::kF64, host, lanes).Run<double>(x, y);
    Doubles errors(x.size());
    for (size_t i = 0; i < x.size(); ++i)
      errors[i] = UlpError(actual[i], exact(x[i], y[i]));
    const auto worst = std::ranges::max_element(errors) - errors.begin();
    EXPECT_LE(errors[worst], bound)
        << x[worst] << ", " << y[worst] << " gives " << actual[worst];
  }
}

#define WELDNN_TEST_FUNCTION(name, bound, formula)              \
  TEST(Float64, name) {                                         \
    ExpectWithin(                                               \
        bound, [](Value x, Value) { return float64::name(x); }, \
        [](Long x, Long) -> Long { return formula; });          \
  }
WELDNN_TEST_FUNCTION(Exp, 1, std::exp(x))
WELDNN_TEST_FUNCTION(Expm1, 4, std::expm1(x))
WELDNN_TEST_FUNCTION(Log, 1, std::log(x))
WELDNN_TEST_FUNCTION(Tanh, 4, std::tanh(x))
WELDNN_TEST_FUNCTION(Sigmoid, 4, 1 / (1 + std::exp(-x)))
WELDNN_TEST_FUNCTION(Softplus, 4,
                     std::max(x, 0.0L) + std::log1p(std::exp(-std::abs(x))))
WELDNN_TEST_FUNCTION(Erf, 8, std::erf(x))
WELDNN_TEST_FUNCTION(Gelu, 256,
                     x == -kInfinity
                         ? -0.0L
                         : x / 2 * std::erfc(-x / std::numbers::sqrt2_v<Long>))
WELDNN_TEST_FUNCTION(Sin, 4, std::sin(x))
WELDNN_TEST_FUNCTION(Cos, 4, std::cos(x))
WELDNN_TEST_FUNCTION(Tan, 8, std::tan(x))

TEST(Float64, Pow) {
  ExpectWithin(32, float64::Pow, [](Long x, Long y) { return std::pow(x, y); });
}

TEST(Float64, APowerThatIsAWholeNumberIsExact) {
  Doubles bases;
  Doubles exponents;
  Doubles powers;
  for (int base = 2; base < 1000; ++base) {
    int64_t power = 1;
    for (int exponent = 0; power < int64_t{1} << 53; ++exponent) {
      bases.push_back(base);
      exponents.push_back(exponent);
      powers.push_back(static_cast<double>(power));
      power *= base;
    }
  }
  const Loop loop(float64::Pow, Scalar::kF64, Machines().front(), 4);
  EXPECT_EQ(loop.Run<double>(bases, exponents), powers);
}

TEST(Float64, IsRoundedOnlyOnceOnItsWayTo16Bits) {
  Doubles x = Samples(0);
  // A little to either side of ties.
  for (int i = 2048; i < 4096; ++i)
    x.insert(x.end(), {i - 1e-9, i + 0.0, i + 1e-9});
  std::erase_if(x, [](double a) { return std::isnan(a); });
  const auto expect = [&](Value (*compiled)(Value), uint16_t (*exact)(double)) {
    const Loop loop([&](Value a, Value) { return compiled(RoundToOdd(a)); },
                    Scalar::kF64, Machines().front(), 4);
    const std::vector<uint16_t> actual = loop.Run<uint16_t>(x, x);
    for (size_t i = 0; i < x.size(); ++i)
      ASSERT_EQ(actual[i], exact(x[i])) << x[i];
  };
  expect(ToFloat16, weldnn::ToFloat16);
  expect(ToBFloat16, weldnn::ToBFloat16);
}

}  // namespace
}  // namespace weldnn::codegen
