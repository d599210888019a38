// What a session's programs share, and how they come and go.

#include <sys/wait.h>
#include <unistd.h>

#include <future>
#include <set>
#include <thread>

#include "absl/strings/str_join.h"
#include "api/session/start.h"
#include "gmock/gmock.h"
#include "runtime/thread_pool.h"
#include "tests/api/session/support.h"

namespace weldnn {
namespace {

using testing::ElementsAre;
using enum DataType;

// A packed weight, and a tensor in the workspace. The rows are also the value
// of an input, so that each count needs a program.
class Layers : public testing::Test {
 protected:
  static constexpr int kWidth = 160;

  void Start(const SessionOptions& options = {}) {
    const std::string weights =
        absl::StrJoin(std::vector<int>(kWidth * kWidth, 2), ",");
    const std::string graph =
        Input("x", "n,160") + Input("s", "2") +
        Floats("w", "160,160", weights) + Call("r", "Resize", "x,,s") +
        Call("h", "MatMul", "r,w") + Call("y", "ReduceMax", "h");
    core_ = StartSession(context_, SourceOfOnnx(BytesOf(Model(graph))).value(),
                         {{options}})
                .value();
  }

  absl::Status Run(int64_t rows) {
    const Tensor x =
        Filled({kFloat32, {rows, kWidth}}, {static_cast<double>(rows)});
    // Too small a scale to add a column, but each needs a program.
    const Tensor s =
        Filled({kFloat32, {2}}, {1, 1 + 1e-6 * static_cast<double>(rows)});
    WELDNN_ASSIGN_OR_RETURN(const auto outputs,
                            core_->Run({ViewOf("x", x), ViewOf("s", s)}));
    EXPECT_EQ(outputs.at(0).Get(0).As<double>(), 2 * kWidth * rows);
    return absl::OkStatus();
  }

  std::vector<int64_t> KeptRows() const {
    std::vector<int64_t> rows;
    for (const auto& plan : core_->plans())
      rows.push_back(plan->program().inputs[0].type.shape[0]);
    return rows;
  }

  const Context context_ = Context::Create().value();
  std::unique_ptr<SessionCore> core_;
};

TEST_F(Layers, ShareOneCopyOfAWeight) {
  Start();
  for (const int64_t rows : {1, 2, 5, 64, 300})
    ASSERT_EQ(Run(rows), absl::OkStatus());
  std::set<const std::byte*> weights;
  for (const auto& plan : core_->plans()) {
    for (const Buffer& constant : plan->program().constants) {
      if (constant.size() >= int64_t{4} * kWidth * kWidth)
        weights.insert(constant.data());
    }
  }
  EXPECT_EQ(core_->compiles(), 5);
  EXPECT_EQ(weights.size(), 1U);
}

TEST_F(Layers, DropTheProgramThatWasUsedLongestAgo) {
  Start({.max_programs = 2});
  for (const int64_t rows : {1, 2, 1, 3})
    ASSERT_EQ(Run(rows), absl::OkStatus());
  EXPECT_THAT(KeptRows(), ElementsAre(3, 1));
  core_.reset();
  EXPECT_EQ(context_.used_bytes(), 0);
}

TEST_F(Layers, ACompileHoldsUpNoCallThatHasItsProgramNorAForkedChild) {
  std::promise<void> is_compiling;
  std::promise<void> go_on;
  std::atomic<bool> hold = false;
  Start({.should_stop = [&] {
    if (!hold.exchange(false)) return false;
    is_compiling.set_value();
    go_on.get_future().wait();
    return true;
  }});
  ASSERT_EQ(Run(1), absl::OkStatus());
  hold = true;
  auto stopped = std::async(std::launch::async, [&] { return Run(2); });
  is_compiling.get_future().wait();
  EXPECT_EQ(Run(1), absl::OkStatus());
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(Run(2).ok() && !HasFailure() ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  go_on.set_value();
  EXPECT_TRUE(absl::IsCancelled(stopped.get()));
  EXPECT_EQ(Run(2), absl::OkStatus());
}

TEST_F(Layers, ServeManyThreadsWhileProgramsComeAndGo) {
  Start({.max_programs = 3});
  std::vector<std::jthread> threads;
  for (int thread = 0; thread < 4; ++thread) {
    threads.emplace_back([&, thread] {
      for (int i = 0; i < 60; ++i)
        EXPECT_EQ(Run(1 + (thread + i / 20) % 5), absl::OkStatus());
    });
  }
}

TEST(SharedParts, CompileOnlyTheKernelsThatAreNew) {
  const auto graph = [](int64_t size) {
    GraphBuilder b;
    return b
        .Build({{"a", b.Exp(b.Input("p", {kFloat32, {7}}))},
                {"b", b.Neg(b.Input("q", {kFloat32, {size}}))}})
        .value();
  };
  const std::shared_ptr<ThreadPool> pool = ThreadPool::Create(1).value();
  const CacheOptions cache = {TestPath("cache")};
  std::vector<std::unique_ptr<Executable>> kept;
  const auto count = [&](SharedParts& shared, int64_t size) {
    size_t kernels = 0;
    const auto note = [&](const Progress& progress) {
      if (progress.phase == "generating kernels") kernels = progress.total;
      return absl::OkStatus();
    };
    kept.push_back(
        shared.Compile(graph(size), {.on_progress = note}, cache, pool)
            .value()
            .executable);
    const std::vector<float> p(7), q(size, 3);
    std::vector<float> a(7), b(size);
    EXPECT_EQ(kept.back()->Run({{"p", p}, {"q", q}}, {{"a", a}, {"b", b}}),
              absl::OkStatus());
    EXPECT_THAT(a, testing::Each(1));
    EXPECT_THAT(b, testing::Each(-3));
    return kernels;
  };
  SharedParts first;
  EXPECT_EQ(count(first, 3), 2U);
  EXPECT_EQ(count(first, 4), 1U);
  SharedParts later;
  EXPECT_EQ(count(later, 4), 0U) << "The cache has both.";
}

}  // namespace
}  // namespace weldnn
