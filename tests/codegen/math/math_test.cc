// Sweeps the elementary functions against double precision.

#include "codegen/math/math.h"

#include <algorithm>
#include <cfenv>
#include <cfloat>
#include <cmath>
#include <cstdlib>
#include <functional>
#include <iostream>
#include <limits>
#include <numbers>
#include <random>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "gtest/gtest.h"
#include "tests/codegen/math/harness.h"

namespace weldnn::codegen {
namespace {

using Floats = std::vector<float>;

constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

// Those of docs/numerics.md, in ULP.
struct Bounds {
  double with_fma;
  double without_fma;
};

// In units of the last place of `exact`, leaving out `slack`. An infinity
// counts as the number after the largest float. A wrong sign, even of a zero,
// is infinitely wrong unless there is slack.
double UlpError(float actual, double exact, double slack) {
  if (std::isnan(actual) || std::isnan(exact))
    return std::isnan(actual) == std::isnan(exact) ? 0 : kInfinity;
  if (slack == 0 && std::signbit(actual) != std::signbit(exact))
    return kInfinity;
  const auto finite = [](double x) { return std::clamp(x, -0x1p128, 0x1p128); };
  const double size = std::clamp<double>(std::abs(exact), FLT_MIN, FLT_MAX);
  const double difference = std::abs(finite(actual) - finite(exact)) - slack;
  return std::ldexp(difference, FLT_MANT_DIG - 1 - std::ilogb(size));
}

bool IsSubnormal(float x) { return std::fpclassify(x) == FP_SUBNORMAL; }
float Flushed(float x) { return IsSubnormal(x) ? std::copysign(0.0F, x) : x; }

// Tracks a function's largest error on every machine.
class Sweep {
 public:
  using Exact = std::function<double(double, double)>;

  Sweep(absl::FunctionRef<Value(Value, Value)> function, Exact exact)
      : exact_(std::move(exact)) {
    for (const Machine& machine : Machines()) {
      records_.push_back({machine, Loop(function, Scalar::kF32, machine,
                                        machine.target.lanes)});
    }
  }

  void Measure(const Floats& x, const Floats& y) {
    std::vector<double> exact(x.size());
    std::ranges::transform(x, y, exact.begin(), exact_);
    for (Record& record : records_) {
      const bool flushes = record.machine.flush_subnormals;
      const Floats actual = record.loop.Run<float>(x, y);
      for (size_t i = 0; i < x.size(); ++i) {
        const bool sees_zero =
            flushes && (IsSubnormal(x[i]) || IsSubnormal(y[i]));
        const double expected =
            sees_zero ? exact_(Flushed(x[i]), Flushed(y[i])) : exact[i];
        const double error =
            UlpError(actual[i], expected, flushes ? FLT_MIN : 0);
        if (error <= record.error) continue;
        record.error = error;
        record.place = absl::StrFormat("(%.9g, %.9g) gives %.9g for %.9g", x[i],
                                       y[i], actual[i], expected);
      }
    }
  }

  void ExpectWithin(Bounds bounds) const {
    for (const Record& record : records_) {
      const Machine& machine = record.machine;
      std::cout << absl::StrFormat("%-16s %.2f ULP: %s\n", machine.name,
                                   record.error, record.place);
      EXPECT_LE(record.error,
                machine.target.has_fma ? bounds.with_fma : bounds.without_fma)
          << machine.name;
    }
  }

 private:
  struct Record {
    Machine machine;
    Loop loop;
    double error = 0;
    std::string place;
  };
  Exact exact_;
  std::vector<Record> records_;
};

// Fewer lanes must give the same bits.
void ExpectLanesAgree(absl::FunctionRef<Value(Value, Value)> function,
                      const Floats& x, const Floats& y) {
  for (const Machine& machine : Machines()) {
    if (machine.flush_subnormals) continue;
    const auto run = [&](int lanes) {
      return Loop(function, Scalar::kF32, machine, lanes).Run<float>(x, y);
    };
    const Floats full = run(machine.target.lanes);
    for (const int lanes : {1, 3}) {
      const Floats narrow = run(lanes);
      for (size_t i = 0; i < x.size(); ++i) {
        ASSERT_PRED2(Same, narrow[i], full[i])
            << "at " << x[i] << " on " << machine.name << ", " << lanes
            << " lanes";
      }
    }
  }
}

// The distance between the bit patterns that a sweep tries.
int64_t Stride() {
  const char* text = std::getenv("WELDNN_SWEEP_STRIDE");
  int64_t stride = 0;
  return text != nullptr && absl::SimpleAtoi(text, &stride) && stride > 0
             ? stride
             : 16381;
}

// `centres` with the floats next to them, of both signs.
Floats Around(const Floats& centres) {
  Floats floats;
  for (const float centre : centres) {
    for (const float x : {std::nextafter(centre, 0.0F), centre,
                          std::nextafter(centre, kInfinity)}) {
      floats.insert(floats.end(), {x, -x});
    }
  }
  return floats;
}

Floats Uniform(float low, float high, int count) {
  std::mt19937 random(count);
  std::uniform_real_distribution<double> distribution(low, high);
  Floats floats(count);
  for (float& x : floats) x = static_cast<float>(distribution(random));
  return floats;
}

void Append(Floats& floats, const Floats& more) {
  floats.insert(floats.end(), more.begin(), more.end());
}

// Where a strided walk is too thin, in no order, so that neighbouring lanes
// take different paths.
Floats HardArguments() {
  // The ends of exp's normal and subnormal results, and the float that is
  // nearest to a multiple of π/2.
  Floats centres = {0,         FLT_MAX,   kInfinity,  kNan,
                    88.72284F, 87.33655F, 103.97208F, 16367173 * 0x1p72F};
  for (int exponent = -149; exponent < 128; ++exponent)
    centres.push_back(std::ldexp(1.0F, exponent));
  // Where range reductions cancel most, or step on.
  for (int i = 1; i < 1024; ++i) centres.push_back(i * std::numbers::ln2 / 4);
  for (int i = 1; i < 400'000; i += 1 + i / 1024)
    centres.push_back(i * std::numbers::pi / 4);
  Floats floats = Around(centres);
  for (const float limit : {1, 4, 16, 110})
    Append(floats, Uniform(-limit, limit, 1 << 15));
  Append(floats, Walk(0, kFloatCount, 1'000'003));
  std::ranges::shuffle(floats, std::mt19937());
  return floats;
}

struct Function {
  std::string name;
  Value (*emit)(Value);
  double (*exact)(double);
  Bounds bounds;
  double lowest = -kInfinity;
  double highest = kInfinity;

  Value operator()(Value x, Value /*unused*/) const { return emit(x); }
};

void PrintTo(const Function& function, std::ostream* out) {
  *out << function.name;
}

double ExactSigmoid(double x) { return 1 / (1 + std::exp(-x)); }
double ExactSoftplus(double x) {
  return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x)));
}
double ExactGelu(double x) {
  return x == -kInfinity ? -0.0 : x / 2 * std::erfc(-x / std::numbers::sqrt2);
}

class UnaryTest : public testing::TestWithParam<Function> {};

INSTANTIATE_TEST_SUITE_P(
    Math, UnaryTest,
    testing::Values(Function{"Exp", Exp, std::exp, {2, 2.5}, 0},
                    Function{"Expm1", Expm1, std::expm1, {2, 2}, -1},
                    Function{"Log", Log, std::log, {1.5, 1.5}},
                    Function{"Tanh", Tanh, std::tanh, {3, 3}, -1, 1},
                    Function{
                        "Sigmoid", Sigmoid, ExactSigmoid, {3.5, 4.5}, 0, 1},
                    Function{"Softplus", Softplus, ExactSoftplus, {3, 4}, 0},
                    Function{"Erf", Erf, std::erf, {5, 5}, -1, 1},
                    Function{"Gelu", Gelu, ExactGelu, {9, 9}},
                    Function{"Sin", Sin, std::sin, {2, 2}, -1, 1},
                    Function{"Cos", Cos, std::cos, {2, 2}, -1, 1},
                    Function{"Tan", Tan, std::tan, {4, 4}}),
    testing::PrintToStringParamName());

TEST_P(UnaryTest, IsWithinItsBound) {
  const Function& function = GetParam();
  Sweep sweep(function, [&](double x, double) { return function.exact(x); });
  const Floats hard = HardArguments();
  sweep.Measure(hard, hard);
  const int64_t stride = Stride();
  const int64_t block = stride << 14;
  for (int64_t begin = 0; begin < kFloatCount; begin += block) {
    const Floats x = Walk(begin, std::min(begin + block, kFloatCount), stride);
    sweep.Measure(x, x);
  }
  sweep.ExpectWithin(function.bounds);
}

TEST_P(UnaryTest, StaysInRangeAndMeetsItsLimitsExactly) {
  const Function& function = GetParam();
  Floats x = {0.0F, -0.0F, kInfinity, -kInfinity};
  const size_t limits = x.size();
  Append(x, HardArguments());
  for (const Machine& machine : Machines()) {
    const Floats actual =
        Loop(function, Scalar::kF32, machine, machine.target.lanes)
            .Run<float>(x, x);
    for (size_t i = 0; i < x.size(); ++i) {
      ASSERT_FALSE(actual[i] < function.lowest || actual[i] > function.highest)
          << x[i] << " on " << machine.name;
      if (i < limits)
        EXPECT_PRED2(Same, actual[i], function.exact(x[i]))
            << x[i] << " on " << machine.name;
    }
  }
}

TEST_P(UnaryTest, DoesNotDependOnLanes) {
  const Floats x = HardArguments();
  ExpectLanesAgree(GetParam(), x, x);
}

// A subnormal on the way to a result can cost a hundred cycles, and an inexact
// one raises the underflow flag.
TEST(Activations, DoNotUnderflowOnMasksOrOrdinaryArguments) {
  Floats x = Uniform(-12, 80, 1 << 12);
  Append(x, {0, -1e4, -1e9, -1e30, -FLT_MAX, -kInfinity});
  const Machine host = Machines().front();
  for (const auto emit : {Exp, Expm1, Tanh, Sigmoid, Softplus, Erf, Gelu}) {
    const Loop loop(Function{.emit = emit}, Scalar::kF32, host,
                    host.target.lanes);
    std::feclearexcept(FE_UNDERFLOW);
    loop.Run<float>(x, x);
    EXPECT_FALSE(std::fetestexcept(FE_UNDERFLOW));
  }
}

double ExactPow(double x, double y) { return std::pow(x, y); }

struct Pairs {
  Floats x;
  Floats y;
};

Pairs AllPairs(const Floats& bases, const Floats& exponents) {
  Pairs pairs;
  for (const float base : bases) {
    Append(pairs.x, Floats(exponents.size(), base));
    Append(pairs.y, exponents);
  }
  return pairs;
}

Pairs SpecialPairs() {
  const Floats edges = Around({0, FLT_MIN, 0.5, 1, 1.5, 2, 3, 127, 0x1p23,
                               0x1p24, 0x1p31, FLT_MAX, kInfinity, kNan});
  return AllPairs(edges, edges);
}

TEST(Pow, IsWithinItsBound) {
  Sweep sweep(Pow, ExactPow);
  const Pairs special = SpecialPairs();
  sweep.Measure(special.x, special.y);

  // Exponents that spread the results over all floats, and a little beyond.
  Floats x = Walk(0, kFloatCount, std::max<int64_t>(Stride(), 1021));
  Append(x, Uniform(0.5, 2, 1 << 16));
  Append(x, Uniform(-1.001, -0.999, 1 << 14));
  Floats y = Uniform(-155, 133, std::ssize(x));
  for (size_t i = 0; i < x.size(); ++i) {
    y[i] /= std::log2(std::abs(x[i]));
    if (x[i] < 0) y[i] = std::round(y[i]);
  }
  sweep.Measure(x, y);
  sweep.ExpectWithin({0.6, 0.6});
}

TEST(Pow, IsExactWhereAFloatHoldsThePower) {
  Floats bases;
  for (int i = -60; i <= 60; ++i) bases.push_back(i / 4.0F);
  const auto [x, y] = AllPairs(bases, {0, 1, 2, 3, 4});
  for (const Machine& machine : Machines()) {
    const Floats actual =
        Loop(Pow, Scalar::kF32, machine, machine.target.lanes).Run<float>(x, y);
    for (size_t i = 0; i < x.size(); ++i)
      ASSERT_EQ(actual[i], ExactPow(x[i], y[i])) << x[i] << "^" << y[i];
  }
}

TEST(Pow, DoesNotDependOnLanes) {
  const auto [x, y] = SpecialPairs();
  ExpectLanesAgree(Pow, x, y);
}

TEST(Pow, TakesAScalarOnEitherSide) {
  const auto [x, y] = SpecialPairs();
  const Machine host = Machines().front();
  const int lanes = host.target.lanes;
  const auto run = [&](int x_lanes, int y_lanes, bool splat) {
    const auto shape = [&](Value v, int used) {
      return used == lanes ? v : Splat(Extract(v, 0), splat ? lanes : 1);
    };
    const auto pow = [&](Value a, Value b) {
      return Pow(shape(a, x_lanes), shape(b, y_lanes));
    };
    return Loop(pow, Scalar::kF32, host, lanes).Run<float>(x, y);
  };
  EXPECT_TRUE(
      std::ranges::equal(run(1, lanes, false), run(1, lanes, true), Same));
  EXPECT_TRUE(
      std::ranges::equal(run(lanes, 1, false), run(lanes, 1, true), Same));
}

}  // namespace
}  // namespace weldnn::codegen
