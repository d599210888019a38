#include "base/dim.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <ostream>
#include <random>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/constraint.h"
#include "base/value_type.h"

namespace weldnn {

void PrintTo(const Dim& dim, std::ostream* out) { *out << dim.ToString(); }

namespace {

using Kind = Operation::Kind;

Dim N() { return Dim::Named("n"); }
Dim M() { return Dim::Named("m", {.min = 2, .max = 100, .hint = 8}); }

TEST(Dim, EqualSizesHaveOneForm) {
  const Dim n = N();
  const Dim m = M();
  EXPECT_EQ((n + m) * (n - m), n * n - m * m);
  EXPECT_EQ(n + 3 - n, 3);
  EXPECT_TRUE((n * 0).is_number());
  EXPECT_EQ(FloorDiv(6 * n * m, 3 * m), 2 * n);
  EXPECT_EQ(FloorDiv(n + 2 - 3, 2) + 1, CeilDiv(n, 2));
  EXPECT_EQ(CeilDiv(CeilDiv(n, 2), 2), CeilDiv(n, 4));
  EXPECT_EQ(Min(n, m), Min(m, n));
  EXPECT_EQ(Min(n, n + m), n);
  EXPECT_EQ(Max(m, 100), 100);
  EXPECT_EQ(Mod(4 * n + 1, 2), 1);
  EXPECT_NE(n, m);
}

TEST(Dim, Prints) {
  const Dim n = N();
  EXPECT_EQ(Dim(-3).ToString(), "-3");
  EXPECT_EQ((2 * n * M() - 1).ToString(), "2*m*n-1");
  EXPECT_EQ(CeilDiv(n, 2).ToString(), "(n+1)/2");
  EXPECT_EQ((3 * FloorDiv(n, 2)).ToString(), "3*(n/2)");
  EXPECT_EQ((5 - Min(n, 7)).ToString(), "-min(n,7)+5");
  EXPECT_EQ(ValueType(DataType::kInt8, {n, 3}).ToString(), "int8[n,3]");
}

TEST(Dim, KnowsBoundsAndHints) {
  const Dim n = N();
  const Dim m = M();
  EXPECT_EQ(Hint(n), kDefaultHint);
  EXPECT_EQ(Hint(Dim::Named("few", {.max = 4})), 4);
  EXPECT_EQ(Hint(3 * m + 1), 25);
  EXPECT_EQ(LowerBound(3 * m + 1), 7);
  EXPECT_EQ(UpperBound(3 * m + 1), 301);
  EXPECT_EQ(UpperBound(n * n * n), INT64_MAX);
  EXPECT_TRUE(IsAtLeast(n * m, n + 1));
  EXPECT_TRUE(IsAtLeast(RoundUp(n, 16), n));
  EXPECT_TRUE(IsAtLeast(n, CeilDiv(n, 2)));
  EXPECT_FALSE(IsAtLeast(n, m));
  EXPECT_FALSE(IsAtLeast(m, n));
}

TEST(Dim, WhatOverflowsHasNoValue) {
  const Dim n = N();
  Dim long_one = 1;
  for (int i = 0; i < 12; ++i) long_one *= Dim::Named(absl::StrCat("s", i)) + 1;
  for (const Dim& none :
       {Dim(INT64_MAX) + 1, -Dim(INT64_MIN), n * INT64_MAX * 2,
        n * INT64_MAX + n, FloorDiv(n, 0), CeilDiv(n, -n), long_one}) {
    EXPECT_TRUE(HasNoValue(none));
    for (const Dim& next : {none * 0, none - Dim(none), Min(none, 1),
                            FloorDiv(1, none), Substitute(none, {{"n", 1}})})
      EXPECT_TRUE(HasNoValue(next));
    EXPECT_FALSE(IsAtLeast(none, 0) || IsAtMost(none, 0));
    EXPECT_EQ(Evaluate(none, {{"n", 1}}), std::nullopt);
  }
  EXPECT_EQ(Evaluate(n * n * n, {{"n", kMaxDimension}}), std::nullopt);
  EXPECT_EQ(Evaluate(FloorDiv(7, n - 1), {{"n", 1}}), std::nullopt);
  EXPECT_EQ(Evaluate(n, {}), std::nullopt);
}

TEST(Constraint, IsCertainOrImpossibleOnlyAtEverySize) {
  using enum Constraint::Relation;
  EXPECT_TRUE((Constraint{M(), kAtLeast, 2}.IsCertain()));
  EXPECT_TRUE((Constraint{M(), kEqual, 101}.IsImpossible()));
  const Constraint open = {N(), kEqual, 2 * M()};
  EXPECT_FALSE(open.IsCertain() || open.IsImpossible() || open.HoldsAtHints());
  EXPECT_TRUE(open.HoldsAt({{"n", 6}, {"m", 3}}));
  EXPECT_TRUE(Substitute(open, {{"n", 2 * M()}}).IsCertain());
}

// Random formulas, each with its values at some calls by plain arithmetic.
class RandomFormulas {
 public:
  static constexpr int kCalls = 24;

  struct Sample {
    Dim dim;
    std::array<std::optional<int64_t>, kCalls> values;
  };

  // With `is_huge`, numbers near the ends of int64_t are mixed in.
  RandomFormulas(uint32_t seed, bool is_huge)
      : random_(seed), is_huge_(is_huge) {
    for (const std::string name : {"a", "b", "c"}) {
      const int64_t min = Below(2) == 0 ? 1 : 1 + Below(5);
      const int64_t max = Below(2) == 0 ? kMaxDimension : min + Below(12);
      const auto near_min = [&] { return std::min(min + Below(20), max); };
      Sample& symbol = symbols_.emplace_back();
      symbol.dim = Dim::Named(name, {min, max, near_min()});
      for (int call = 0; call < kCalls; ++call) {
        const std::array choices = {min, max, near_min(), near_min()};
        const int64_t size = call == 0 ? Hint(symbol.dim) : choices[Below(4)];
        symbol.values[call] = calls_[call][name] = size;
      }
    }
  }

  // The first is at the hints.
  const Sizes& call(int index) const { return calls_[index]; }

  Sample Draw(int depth) {
    if (depth == 0 || Below(6) == 0)
      return Below(3) > 0 ? symbols_[Below(3)] : Number(Below(13) - 4);
    const Sample a = Draw(depth - 1);
    switch (Below(8)) {
      case 0:
        return Combine(Kind::kAdd, a,
                       Combine(Kind::kMultiply, Draw(depth - 1), Number(-1)));
      case 1:
        return Combine(Kind::kFloorDiv, a, Number(2 + Below(7)));
      case 2:
        return Combine(Kind::kMultiply, a, Number(2 + Below(5)));
      default:
        return Combine(static_cast<Kind>(Below(5)), a, Draw(depth - 1));
    }
  }

  static Sample Combine(Kind kind, const Sample& a, const Sample& b) {
    Sample result = {Apply(kind, a.dim, b.dim)};
    for (int i = 0; i < kCalls; ++i) {
      if (a.values[i] && b.values[i])
        result.values[i] = Compute(kind, *a.values[i], *b.values[i]);
    }
    return result;
  }

 private:
  int64_t Below(int64_t bound) {
    return static_cast<int64_t>(random_()) % bound;
  }

  Sample Number(int64_t number) {
    constexpr std::array<int64_t, 6> kHuge = {
        INT64_MAX,        INT64_MIN,        INT64_MAX - 1,
        int64_t{1} << 62, int64_t{1} << 32, -(int64_t{1} << 31)};
    if (is_huge_ && Below(4) == 0) number = kHuge[Below(kHuge.size())];
    Sample sample = {number};
    sample.values.fill(number);
    return sample;
  }

  std::mt19937 random_;
  bool is_huge_;
  std::vector<Sample> symbols_;
  std::array<Sizes, kCalls> calls_;
};

// `prepare` takes a pair of formulas, and gives a check for each call where
// both have values. The normal form may overflow where plain arithmetic does
// not.
void ForEachPair(const auto& prepare) {
  for (uint32_t seed = 0; seed < 3000 && !testing::Test::HasFailure(); ++seed) {
    RandomFormulas random(seed, /*is_huge=*/seed % 4 == 0);
    const auto x = random.Draw(3);
    const auto y = random.Draw(2);
    if (HasNoValue(x.dim) || HasNoValue(y.dim)) continue;
    SCOPED_TRACE(absl::StrCat("seed ", seed, ": x = ", x.dim, ", y = ", y.dim));
    const auto check = prepare(x.dim, y.dim);
    for (int i = 0; i < RandomFormulas::kCalls; ++i) {
      if (x.values[i] && y.values[i])
        check(random.call(i), *x.values[i], *y.values[i]);
    }
  }
}

// Whether `dim` had a value there, which must be `expected`.
bool ExpectValue(const Dim& dim, const Sizes& sizes, int64_t expected) {
  const std::optional<int64_t> value = Evaluate(dim, sizes);
  EXPECT_EQ(value.value_or(expected), expected) << dim.ToString();
  return value.has_value();
}

TEST(RandomDims, HaveThePlainValuesWithinTheirBounds) {
  int calls = 0;
  int valued = 0;
  ForEachPair([&](const Dim& x, const Dim& /*y*/) {
    return [&](const Sizes& sizes, int64_t value, int64_t /*other*/) {
      ++calls;
      if (!ExpectValue(x, sizes, value)) return;
      ++valued;
      EXPECT_LE(LowerBound(x), value);
      EXPECT_GE(UpperBound(x), value);
      if (CommonFactor(x) != 0) EXPECT_EQ(value % CommonFactor(x), 0);
    };
  });
  EXPECT_GT(valued, calls * 0.98);
}

TEST(RandomDims, WhatIsCertainHolds) {
  int proven = 0;
  ForEachPair([&](const Dim& x, const Dim& y) {
    // The nearest bound that is claimed is the likeliest to be wrong.
    int64_t margin = 4;
    while (margin >= -4 && !IsAtLeast(x, y + margin)) --margin;
    proven += margin >= -4 ? 1 : 0;
    return [&, margin](const Sizes& sizes, int64_t a, int64_t b) {
      if (margin >= -4 && Evaluate(x, sizes) && Evaluate(y + margin, sizes))
        EXPECT_TRUE(a >= static_cast<__int128>(b) + margin) << margin;
    };
  });
  EXPECT_GT(proven, 500);
}

TEST(RandomDims, DivideAsNumbersDo) {
  ForEachPair([](const Dim& x, const Dim& y) {
    return [exact = DivideExactly(x, y), undone = DivideExactly(x * y, y),
            up = CeilDiv(x, y),
            rest = Mod(x, y)](const Sizes& sizes, int64_t a, int64_t b) {
      if (b < 1) return;
      if (exact && ExpectValue(*exact, sizes, a / b)) EXPECT_EQ(a % b, 0);
      if (undone) ExpectValue(*undone, sizes, a);
      ExpectValue(up, sizes, a / b + (a % b > 0 ? 1 : 0));
      ExpectValue(rest, sizes, a % b + (a % b < 0 ? b : 0));
    };
  });
}

TEST(RandomDims, SubstituteAsNumbersDo) {
  ForEachPair([](const Dim& x, const Dim& y) {
    return [&, both = Substitute(x, {{"a", y}})](const Sizes& sizes, int64_t a,
                                                 int64_t b) {
      const Dim number = Substitute(x, {sizes.begin(), sizes.end()});
      if (!HasNoValue(number)) EXPECT_EQ(number, a);
      Sizes moved = sizes;
      moved["a"] = b;
      if (const auto value = Evaluate(x, moved))
        ExpectValue(both, sizes, *value);
    };
  });
}

// As the code of a kernel computes it.
std::optional<int64_t> ByOperations(const Dim& dim, const Sizes& sizes) {
  if (dim.is_number()) return dim.number();
  if (const Symbol* symbol = AsSymbol(dim)) return sizes.at(symbol->name);
  const auto [kind, a, b] = OperationOf(dim);
  EXPECT_EQ(Apply(kind, a, b), dim);
  const std::optional<int64_t> left = ByOperations(a, sizes);
  const std::optional<int64_t> right = ByOperations(b, sizes);
  return left && right ? Compute(kind, *left, *right) : std::nullopt;
}

TEST(RandomDims, ComeApartIntoOperations) {
  ForEachPair([](const Dim& x, const Dim& /*y*/) {
    return [&](const Sizes& sizes, int64_t value, int64_t /*other*/) {
      EXPECT_EQ(ByOperations(x, sizes).value_or(value), value);
    };
  });
}

TEST(RandomDims, HaveTheirHintsAtTheHints) {
  for (uint32_t seed = 0; seed < 1000; ++seed) {
    const auto x = RandomFormulas(seed, /*is_huge=*/false).Draw(3);
    if (x.values[0]) ASSERT_EQ(Hint(x.dim), *x.values[0]) << x.dim.ToString();
  }
}

}  // namespace
}  // namespace weldnn
