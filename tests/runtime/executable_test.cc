#include "runtime/executable.h"

#include <algorithm>
#include <array>
#include <cfenv>
#include <cstring>
#include <fstream>
#include <limits>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "gtest/gtest.h"
#include "runtime/code_loader.h"
#include "runtime/float_mode.h"
#include "tests/runtime/allocations.h"

namespace weldnn {
namespace {

using enum Argument::Space;
using Floats = std::vector<float>;

constexpr int64_t kCount = 1024;
constexpr int64_t kBytes = kCount * sizeof(float);

// Adds the first two arguments into the third, by way of the scratch area.
void Add(void* const* arguments, void* scratch, int64_t begin, int64_t end) {
  EXPECT_EQ(reinterpret_cast<uintptr_t>(scratch) % 64, 0U);
  auto* sums = static_cast<float*>(scratch);
  for (int64_t i = begin; i < end; ++i) {
    sums[i - begin] = static_cast<float*>(arguments[0])[i] +
                      static_cast<float*>(arguments[1])[i];
  }
  std::copy_n(sums, end - begin, static_cast<float*>(arguments[2]) + begin);
}

Port Vector(const std::string& name) {
  return {name, {DataType::kFloat32, {kCount}}};
}

Step AddStep(Argument a, Argument b, Argument sum, int64_t tasks = kCount) {
  return {.arguments = {a, b, sum}, .tasks = tasks, .parallel = true};
}

// Every step runs `Add`.
std::unique_ptr<Executable> Link(Program program, int threads = 3) {
  program.scratch_bytes = kBytes;
  Kernels kernels = {std::vector<KernelFunction>(program.steps.size(), Add)};
  return Executable::Create(std::move(program), std::move(kernels),
                            ThreadPool::Create(threads).value())
      .value();
}

// y = a + b + 100, and z = 2 y.
Program TwoOutputs() {
  const Floats hundreds(kCount, 100);
  return {.constants = {Buffer::CopyOf(hundreds.data(), kBytes).value()},
          .inputs = {Vector("a"), Vector("b")},
          .outputs = {Vector("y"), Vector("z")},
          .steps = {AddStep({kInput, 0}, {kInput, 1}, {kWorkspace, 0, 64}),
                    AddStep({kWorkspace, 0, 64}, {kConstant, 0}, {kOutput, 0}),
                    AddStep({kOutput, 0}, {kOutput, 0}, {kOutput, 1})},
          .arena_bytes = 64 + kBytes};
}

class ExecutableTest : public testing::Test {
 protected:
  absl::Status RunWith(absl::Span<std::byte> workspace = {}) {
    return executable->Run({{"b", b}, {"a", a}}, {{"z", z}, {"y", y}},
                           workspace);
  }

  void ExpectResults() {
    EXPECT_EQ(y, Floats(kCount, 103));
    EXPECT_EQ(z, Floats(kCount, 206));
  }

  std::string Refusal(absl::Span<const InputBuffer> inputs,
                      absl::Span<const OutputBuffer> outputs,
                      absl::Span<std::byte> workspace = {}) {
    const absl::Status status = executable->Run(inputs, outputs, workspace);
    EXPECT_EQ(y, Floats(kCount));
    EXPECT_EQ(z, Floats(kCount));
    return std::string(status.message());
  }

  std::unique_ptr<Executable> executable = Link(TwoOutputs());
  Floats a = Floats(kCount, 1);
  Floats b = Floats(kCount, 2);
  Floats y = Floats(kCount);
  Floats z = Floats(kCount);
};

TEST_F(ExecutableTest, BindsByNameAndNeverAllocates) {
  const int64_t at_start = AllocationCount();
  std::vector<std::byte> workspace(executable->workspace_bytes());
  const int64_t before = AllocationCount();
  ASSERT_GT(before, at_start);
  for (int i = 0; i < 100; ++i) {
    ASSERT_TRUE(RunWith().ok());
    ASSERT_TRUE(RunWith(absl::MakeSpan(workspace)).ok());
  }
  EXPECT_EQ(AllocationCount(), before);
  ExpectResults();
}

TEST_F(ExecutableTest, StaysWithinAWorkspaceOfAnyAlignment) {
  const int64_t size = executable->workspace_bytes();
  constexpr std::byte kUntouched{0xee};
  for (int offset = 0; offset < 64; ++offset) {
    std::vector<std::byte> memory(size + 128, kUntouched);
    ASSERT_TRUE(RunWith({&memory[offset], static_cast<size_t>(size)}).ok());
    ExpectResults();
    EXPECT_LT(std::ranges::count(memory, kUntouched), size);
    memory.erase(memory.begin() + offset, memory.begin() + offset + size);
    EXPECT_EQ(memory, std::vector(128, kUntouched));
  }
}

TEST_F(ExecutableTest, RunsOnSeveralThreadsAtOnce) {
  std::vector<std::jthread> callers;
  for (float value : {1.0F, 2.0F, 3.0F, 4.0F}) {
    callers.emplace_back([this, value] {
      const Floats x(kCount, value);
      for (int i = 0; i < 1000; ++i) {
        Floats sum(kCount);
        Floats twice(kCount);
        ASSERT_TRUE(
            executable->Run({{"a", x}, {"b", x}}, {{"y", sum}, {"z", twice}})
                .ok());
        ASSERT_TRUE(twice == Floats(kCount, 4 * value + 200));
      }
    });
  }
}

TEST_F(ExecutableTest, RefusesWrongNames) {
  const std::vector<OutputBuffer> outputs = {{"y", y}, {"z", z}};
  EXPECT_EQ(Refusal({{"a", a}}, outputs),
            R"(input "b" is missing; it is float32[1024])");
  EXPECT_EQ(Refusal({{"a", a}, {"b", b}}, {{"z", z}}),
            R"(output "y" is missing; it is float32[1024])");
  EXPECT_EQ(Refusal({{"a", a}, {"c", b}}, outputs),
            R"(the graph has no input "c"; it has "a", "b")");
  EXPECT_EQ(Refusal({{"a", a}, {"a", b}}, outputs),
            R"(input "a" is given twice)");
}

TEST_F(ExecutableTest, RefusesWrongBuffers) {
  const auto refusal = [&](const InputBuffer& second) {
    return Refusal({{"a", a}, second}, {{"y", y}, {"z", z}});
  };
  const std::array<int32_t, kCount + 1> integers = {};
  EXPECT_EQ(refusal({"b", Floats(3)}),
            R"(input "b" has 12 bytes, but float32[1024] needs 4096)");
  EXPECT_EQ(
      refusal({"b", integers}),
      R"(input "b" has int32 elements, but the graph's is float32[1024])");
  EXPECT_EQ(refusal({"b", nullptr, kBytes}), R"(input "b" is a null pointer)");
  EXPECT_EQ(
      refusal({"b", reinterpret_cast<const char*>(&integers) + 2, kBytes}),
      R"(input "b" is misaligned: float32 needs an address that is a )"
      "multiple of 4");
}

TEST_F(ExecutableTest, RefusesOverlapsAndSmallWorkspaces) {
  const std::vector<InputBuffer> inputs = {{"a", a}, {"b", b}};
  EXPECT_EQ(Refusal({{"a", a}, {"b", z}}, {{"y", y}, {"z", z}}),
            R"(output "z" overlaps input "b", but needs memory of its own)");

  std::vector<std::byte> memory(executable->workspace_bytes());
  const auto outputs_at = [&](int64_t offset) {
    return std::vector<OutputBuffer>{{"y", memory.data(), kBytes},
                                     {"z", &memory[offset], kBytes}};
  };
  EXPECT_EQ(Refusal(inputs, outputs_at(kBytes - 4)),
            R"(output "z" overlaps output "y", but needs memory of its own)");
  EXPECT_EQ(
      Refusal(inputs, outputs_at(kBytes), absl::MakeSpan(memory)),
      R"(the workspace overlaps output "y", but needs memory of its own)");
  EXPECT_EQ(Refusal(inputs, {{"y", y}, {"z", z}}, {memory.data(), 10}),
            "the workspace has 10 bytes, but the graph needs 16512");
  EXPECT_EQ(memory, std::vector<std::byte>(memory.size()));
  EXPECT_TRUE(executable->Run(inputs, outputs_at(kBytes)).ok());
}

TEST_F(ExecutableTest, RepeatsStepsWithStridesAndTimesThem) {
  // A running sum, and then each element doubled.
  executable = Link({.inputs = {Vector("a")},
                     .outputs = {Vector("y")},
                     .steps = {AddStep({kInput}, {kInput}, {kOutput}, 1),
                               AddStep({kOutput, 0, 0, 4}, {kInput, 0, 4, 4},
                                       {kOutput, 0, 4, 4}, 1),
                               AddStep({kOutput}, {kOutput}, {kOutput})},
                     .repeats = {{1, 2, kCount - 1}}});
  struct Counter : StepObserver {
    bool RunStep(int step, ThreadPool::Work work, Share share) override {
      share(work);
      return ++calls[step] < most;
    }
    std::array<int, 3> calls = {};
    int most = kCount;
  } counter;
  ASSERT_TRUE(executable->Run({{"a", a}}, {{"y", y}}, {}, &counter).ok());
  for (int i = 0; i < kCount; ++i) ASSERT_EQ(y[i], 2 * (i + 2));
  EXPECT_EQ(counter.calls, (std::array<int, 3>{1, kCount - 1, 1}));

  counter.calls = {};
  counter.most = 5;
  EXPECT_TRUE(
      absl::IsCancelled(executable->Run({{"a", a}}, {{"y", y}}, {}, &counter)));
  EXPECT_EQ(counter.calls, (std::array<int, 3>{1, 5, 0}));
}

TEST_F(ExecutableTest, TakesThousandsOfArgumentsWithoutAllocating) {
  Program program = TwoOutputs();
  program.steps[1].arguments.resize(5000, {kInput});
  executable = Link(program);
  const int64_t before = AllocationCount();
  ASSERT_TRUE(RunWith().ok());
  EXPECT_EQ(AllocationCount(), before);
  ExpectResults();
}

TEST_F(ExecutableTest, SetsTheFloatModeOfEachStepAndRestoresTheCallers) {
  Program program = TwoOutputs();
  program.steps = {AddStep({kInput, 0}, {kInput, 1}, {kOutput, 0}),
                   AddStep({kInput, 0}, {kInput, 1}, {kOutput, 1})};
  program.steps[0].flush_subnormals = true;
  constexpr float kTiny = std::numeric_limits<float>::denorm_min();
  b.assign(kCount, kTiny);
  a.assign(kCount, 0);
  a[0] = 1;

  const FloatMode original = ReadFloatMode();
  WriteFloatMode(KernelFloatMode(true));
  std::fesetround(FE_UPWARD);
  const FloatMode callers = ReadFloatMode() & ~kStatusBits;
  executable = Link(program);  // Its workers inherit the mode.
  const absl::Status status = RunWith();
  const FloatMode after = ReadFloatMode() & ~kStatusBits;
  std::fesetround(FE_TONEAREST);
  WriteFloatMode(original);

  ASSERT_TRUE(status.ok());
  EXPECT_EQ(after, callers);
  EXPECT_EQ(y, a);
  b[0] = 1;
  EXPECT_EQ(z, b);
}

// A kernel that stores `end` through its first argument, after 64 bytes.
std::vector<std::byte> MachineCode() {
#if defined(__x86_64__)
  // mov rax, [rdi]; mov [rax], rcx; ret
  const std::array<uint8_t, 7> kernel = {0x48, 0x8b, 0x07, 0x48,
                                         0x89, 0x08, 0xc3};
#else
  // ldr x0, [x0]; str x3, [x0]; ret
  const std::array<uint32_t, 3> kernel = {0xf9400000, 0xf9000003, 0xd65f03c0};
#endif
  std::vector<std::byte> code(64 + sizeof(kernel));
  std::memcpy(&code[64], kernel.data(), sizeof(kernel));
  return code;
}

TEST(Load, RunsMachineCodeWithNoInputsAndNoWorkspace) {
  Program program = {
      .code = MachineCode(),
      .outputs = {{"y", {DataType::kInt64, {}}}},
      .steps = {{.entry = 64, .arguments = {{kOutput}}, .tasks = 42}}};
  const std::shared_ptr pool = ThreadPool::Create(1).value();
  const auto executable = Executable::Load(program, pool).value();
  EXPECT_EQ(executable->workspace_bytes(), 0);
  std::array<int64_t, 1> y = {};
  ASSERT_TRUE(executable->Run({}, {{"y", y}}).ok());
  EXPECT_EQ(y[0], 42);

  program.steps[0].entry = 4096;
  EXPECT_FALSE(Executable::Load(program, pool).ok());
}

TEST(Load, CodeIsNotWritable) {
  const Buffer code = LoadCode(MachineCode()).value();
  const auto address = reinterpret_cast<uintptr_t>(code.data());
  std::ifstream maps("/proc/self/maps");
  uintptr_t begin = 0;
  uintptr_t end = 0;
  char dash = 0;
  std::string permissions;
  while (maps >> std::hex >> begin >> dash >> end >> permissions &&
         end <= address) {
    maps.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  }
  EXPECT_EQ(permissions, "r-xp");
}

TEST(Load, ReportsAWorkspaceThatCannotBeHad) {
  EXPECT_TRUE(absl::IsResourceExhausted(
      Executable::Load({.arena_bytes = int64_t{1} << 60},
                       ThreadPool::Create(1).value())
          .status()));
}

TEST(WorkspacePool, ChargesEveryWorkspaceToItsBudget) {
  const auto budget = std::make_shared<MemoryBudget>(2 * kBytes);
  {
    WorkspacePool pool(budget.get(), WorkspacePool::kForever);
    const auto first = pool.Borrow(kBytes);
    const auto second = pool.Borrow(kBytes);
    EXPECT_TRUE(first.ok() && second.ok());
    EXPECT_TRUE(absl::IsResourceExhausted(pool.Borrow(kBytes).status()));
  }
  EXPECT_EQ(budget->used(), 0);
}

}  // namespace
}  // namespace weldnn
