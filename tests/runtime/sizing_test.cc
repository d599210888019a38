// Open programs, which are written by hand and have kernels in C++.

#include "runtime/sizing.h"

#include <algorithm>
#include <chrono>
#include <memory>
#include <numeric>
#include <string>
#include <thread>
#include <vector>

#include "base/memory_budget.h"
#include "gmock/gmock.h"
#include "runtime/executable.h"
#include "runtime/formula_table.h"
#include "runtime/workspace_pool.h"
#include "tests/runtime/allocations.h"

namespace weldnn {
namespace {

using enum Argument::Space;
using enum Constraint::Kind;
using enum Constraint::Relation;
using testing::HasSubstr;
using Floats = std::vector<float>;

Dim Rows() { return Dim::Named("m", {.max = 1 << 30, .hint = 2}); }
Dim Columns() { return Dim::Named("n", {.min = 2, .hint = 8}); }

FormulaTable EmptyTable() {
  return {.symbols = {*AsSymbol(Rows()), *AsSymbol(Columns())}};
}

TEST(FormulaTable, AgreesWithItsFormulas) {
  const Dim m = Rows();
  const Dim n = Columns();
  const Dims dims = {7,
                     n,
                     3 * m * n - 5,
                     CeilDiv(n - 9, 4) * m,
                     Min(m, n) + Max(m * m, 20),
                     FloorDiv(m, n - 3),
                     m * m * m * n};
  FormulaTable table = EmptyTable();
  const Formulas formulas = FormulaWriter(table).AddAll(dims);
  ASSERT_TRUE(table.IsSound());
  EXPECT_EQ(table.ToDims(formulas), dims);
  const int64_t size = table.size();
  EXPECT_EQ(FormulaWriter(table).AddAll(dims), formulas);
  EXPECT_EQ(table.size(), size);

  FormulaTable other = EmptyTable();
  std::ranges::reverse(other.symbols);
  for (size_t i = 0; i < dims.size(); ++i) {
    const Formula copy = FormulaWriter(other).Copy(table, formulas[i]);
    for (const int64_t a : {1, 5, 1 << 30}) {
      for (const int64_t b : {2, 3, 4, 1000}) {
        const int64_t expected = Evaluate(dims[i], {{"m", a}, {"n", b}})
                                     .value_or(FormulaTable::kNoValue);
        EXPECT_EQ(table.Evaluate({a, b})[formulas[i]], expected) << i;
        EXPECT_EQ(other.Evaluate({b, a})[copy], expected) << i;
      }
    }
  }
}

TEST(FormulaTable, OneThatWouldExplodeIsNotWrittenOut) {
  for (const auto kind : {Operation::Kind::kAdd, Operation::Kind::kMultiply}) {
    FormulaTable table = EmptyTable();
    FormulaWriter writer(table);
    Formula formula = writer.Add(Rows() + Columns());
    for (int i = 0; i < 100'000; ++i)
      formula = writer.Apply(kind, formula, formula);
    EXPECT_EQ(table.ToDim(formula).ToString(), "?");
    EXPECT_EQ(table.EvaluateAtHints()[formula], FormulaTable::kNoValue);
  }
}

// Adds two rows into a third, by way of the scratch area.
void AddRows(void* const* arguments, void* scratch, int64_t begin,
             int64_t end) {
  EXPECT_LE(end, static_cast<int64_t*>(arguments[3])[1]);
  auto* sums = static_cast<float*>(scratch);
  for (int64_t i = begin; i < end; ++i) {
    sums[i] = static_cast<float*>(arguments[0])[i] +
              static_cast<float*>(arguments[1])[i];
  }
  std::copy(sums + begin, sums + end,
            static_cast<float*>(arguments[2]) + begin);
}

// y[m,n] = 2 x[m,n] + b[n], a row at a time. The output `none` is [0,n].
class OpenProgramTest : public testing::Test {
 protected:
  OpenProgramTest() {
    const auto port = [](const std::string& name) { return Port{name}; };
    program.inputs = {port("x"), port("b")};
    program.outputs = {port("y"), port("none")};
    program.steps = {
        {.arguments = {{kInput, 0}, {kInput, 1}, {kWorkspace}, {kSymbols}}},
        {.arguments = {{kInput, 0}, {kWorkspace}, {kOutput, 0}, {kSymbols}}}};
    program.repeats = {{0, 2}};
    open.inputs = {formulas.AddAll({m, n}), formulas.AddAll({n})};
    open.outputs = {formulas.AddAll({m, n}), formulas.AddAll({0, n})};
    for (const Dims& strides : {Dims{4 * n, 0, 0, 0}, {4 * n, 0, 4 * n, 0}}) {
      open.steps.push_back({formulas.Add(n), formulas.Add(n - 16),
                            formulas.AddAll({0, 0, 0, 0}),
                            formulas.AddAll(strides)});
    }
    open.turns = {formulas.Add(m)};
    open.arena_bytes = open.scratch_bytes = formulas.Add(RoundUp(4 * n, 64));
    SetFigures(open.formulas.EvaluateAtHints(), program);
  }

  void Require(Constraint::Kind kind, const Dim& left,
               Constraint::Relation relation, const Dim& right) {
    open.conditions.push_back(
        {formulas.Add(left), relation, formulas.Add(right), kind, "why"});
  }

  absl::Status Try(const Shape& x, const Shape& b) const {
    return Sizing::Of(program, {x, b}).status();
  }
  std::string Refusal(const Shape& x, const Shape& b) const {
    EXPECT_TRUE(absl::IsInvalidArgument(Try(x, b)));
    return std::string(Try(x, b).message());
  }
  std::string Miss(const Shape& x, const Shape& b) const {
    EXPECT_TRUE(NeedsAnotherProgram(Try(x, b)));
    return std::string(Try(x, b).message());
  }

  static std::unique_ptr<Executable> Link(const Program& program) {
    return Executable::Create(program, {{AddRows, AddRows}},
                              ThreadPool::Create(3).value())
        .value();
  }

  static void ExpectRightAt(const Executable& executable, int64_t m,
                            int64_t n) {
    const Sizing sizing =
        Sizing::Of(executable.program(), {{m, n}, {n}}).value();
    EXPECT_EQ(sizing.output(0).shape, (Shape{m, n}));
    Floats x(m * n);
    std::iota(x.begin(), x.end(), 0.0F);
    const Floats b(n, 0.5);
    Floats y(m * n);
    ASSERT_EQ(executable.Run(sizing, {{"x", x}, {"b", b}},
                             {{"y", y}, {"none", nullptr, 0}}),
              absl::OkStatus());
    for (float& element : x) element = 2 * element + 0.5F;
    EXPECT_EQ(y, x);
  }

  const Dim m = Rows();
  const Dim n = Columns();
  Program program = {.open = OpenSizes{EmptyTable()}};
  OpenSizes& open = *program.open;
  FormulaWriter formulas{open.formulas};
};

TEST_F(OpenProgramTest, RunsAtAnySizeOnSeveralThreadsAtOnce) {
  const auto executable = Link(program);
  std::vector<std::jthread> callers;
  for (const int m : {1, 2, 7}) {
    callers.emplace_back([&, m] {
      for (int n = 2; n < 300; ++n) ExpectRightAt(*executable, m, n);
    });
  }
}

TEST_F(OpenProgramTest, NeverRunsOnItsHints) {
  Floats x(16);
  Floats y(16);
  EXPECT_THAT(
      Link(program)
          ->Run({{"x", x}, {"b", Floats(8)}}, {{"y", y}, {"none", nullptr, 0}})
          .message(),
      HasSubstr("sizes are open"));
}

TEST_F(OpenProgramTest, AtOneSizeItIsAFixedProgram) {
  const Program fixed = Sizing::Of(program, {{3, 33}, {33}})->ToFixed();
  ASSERT_FALSE(fixed.open);
  ExpectRightAt(*Link(fixed), 3, 33);
  EXPECT_EQ(Sizing::Of(fixed, {{3, 32}, {33}}).status(),
            absl::FailedPreconditionError(
                "dimension 1 of input \"x\" is 32, but must be 33"));
  const int64_t before = AllocationCount();
  EXPECT_TRUE(Sizing::Of(fixed, {{3, 33}, {33}}).ok());
  EXPECT_EQ(AllocationCount(), before);
}

TEST_F(OpenProgramTest, WhatItAssumesIsLeftToAnotherProgram) {
  Require(kGuard, m, kEqual, 2);
  EXPECT_EQ(Miss({3, 4}, {4}),
            "dimension 0 (m) of input \"x\" is 3, but the program was compiled "
            "for m == 2: why");
  EXPECT_EQ(Miss({2, 4}, {5}),
            "dimension 0 (n) of input \"b\" is 5, but dimension 1 (n) of input "
            "\"x\" is 4, and the two must be equal");
  EXPECT_THAT(Miss({0, 4}, {4}), HasSubstr("is 0, but must be at least 1"));
  EXPECT_THAT(Miss({4}, {4}), HasSubstr("rank 1, but must be float32[m,n]"));
}

TEST_F(OpenProgramTest, ADemandCountsOnlyWhereAllGuardsHold) {
  Require(kDemand, n, kAtLeast, 2 * m);
  Require(kGuard, n, kAtLeast, 4);
  EXPECT_EQ(Try({2, 4}, {4}), absl::OkStatus());
  EXPECT_EQ(Refusal({3, 4}, {4}),
            "dimension 0 (m) of input \"x\" is 3 and dimension 1 (n) of input "
            "\"x\" is 4, but the model needs n >= 2*m: why");
  EXPECT_THAT(Miss({3, 3}, {3}), HasSubstr("compiled for n >= 4"));
}

TEST_F(OpenProgramTest, BoundsAndLimitsAreTheCallersError) {
  EXPECT_EQ(Refusal({2, 1}, {1}),
            "dimension 1 (n) of input \"x\" is 1, but must be from 2 to "
            "2147483647");
  EXPECT_THAT(Refusal({2, 0}, {0}), HasSubstr("must be from 2"));
  EXPECT_THAT(Refusal({-1, 2}, {2}), HasSubstr("must be from 1"));
  EXPECT_THAT(Refusal({INT64_MAX, 2}, {2}), HasSubstr("to 1073741824"));
  EXPECT_THAT(Refusal({1 << 30, INT32_MAX}, {INT32_MAX}),
              HasSubstr("\"x\", float32[m,n], is larger than the limit"));

  open.tensors = {{DataType::kFloat32, formulas.AddAll({n, n})},
                  {DataType::kUint8, formulas.AddAll({m * 4})}};
  EXPECT_EQ(Refusal({1, 1 << 18}, {1 << 18}),
            "dimension 1 (n) of input \"x\" is 262144, so an intermediate "
            "tensor, float32[n,n], is larger than the limit of 64 GiB for a "
            "tensor");
  EXPECT_THAT(Refusal({1 << 29, 2}, {2}),
              HasSubstr("has a dimension of 2147483648"));
  formulas.Add(FloorDiv(m, n - 2));
  EXPECT_THAT(Refusal({1, 2}, {2}), HasSubstr("m/(n-2) overflows or divides"));
}

TEST_F(OpenProgramTest, AnOffsetThatLeadsOutsideAtSomeSizeIsRefusedThere) {
  open.steps[0].strides[0] = formulas.Add(64);
  EXPECT_EQ(Try({3, 16}, {16}), absl::OkStatus());
  EXPECT_THAT(Refusal({3, 8}, {8}), HasSubstr("step 0 refers to something"));
}

class WorkspacePoolTest : public testing::Test {
 protected:
  static constexpr int64_t kLimit = 64 << 20;
  const std::shared_ptr<MemoryBudget> budget =
      std::make_shared<MemoryBudget>(kLimit);
};

TEST_F(WorkspacePoolTest, RisingSizesSeldomAllocateAndFallingOnesNever) {
  WorkspacePool pool(budget.get(), std::chrono::hours(1));
  int growths = 0;
  for (int64_t i = 1; i <= 1000; ++i) {
    const int64_t before = budget->used();
    ASSERT_EQ(std::ssize(pool.Borrow(i * 1000)->bytes()), i * 1000);
    ASSERT_LE(budget->used(), i * 1500);
    growths += budget->used() != before;
  }
  EXPECT_LE(growths, 20);
  const int64_t before = AllocationCount();
  for (int64_t i = 1000; i > 0; --i) ASSERT_TRUE(pool.Borrow(i * 1000).ok());
  EXPECT_EQ(AllocationCount(), before);
}

TEST_F(WorkspacePoolTest, WhatIsIdleOrFarTooLargeIsGivenBack) {
  constexpr std::chrono::milliseconds kPatience(1);
  WorkspacePool pool(budget.get(), kPatience);
  {
    const auto first = pool.Borrow(1 << 20);
    const auto second = pool.Borrow(1 << 20);
    EXPECT_EQ(budget->used(), 2 << 20);
  }
  std::this_thread::sleep_for(2 * kPatience);
  ASSERT_TRUE(pool.Borrow(1 << 20).ok());
  EXPECT_EQ(budget->used(), 1 << 20);
  std::this_thread::sleep_for(2 * kPatience);
  ASSERT_TRUE(pool.Borrow(1000).ok());
  EXPECT_EQ(budget->used(), 1000);
}

TEST_F(WorkspacePoolTest, AllOfTheBudgetServesAndNoMore) {
  WorkspacePool pool(budget.get());
  {
    const auto first = pool.Borrow(kLimit / 2);
    const auto second = pool.Borrow(kLimit / 2);
    EXPECT_TRUE(absl::IsResourceExhausted(pool.Borrow(64).status()));
  }
  EXPECT_TRUE(pool.Borrow(kLimit).ok());
  EXPECT_TRUE(absl::IsResourceExhausted(pool.Borrow(kLimit + 1).status()));
  EXPECT_TRUE(pool.Borrow(64).ok());
}

}  // namespace
}  // namespace weldnn
