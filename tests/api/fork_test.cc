// A forked child goes on with what its parent made, as Python's multiprocessing
// has it do.

#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cstring>
#include <fstream>
#include <functional>
#include <future>
#include <optional>
#include <thread>

#include "tests/api/fixtures.h"
#include "tests/api/promise.h"

namespace weldnn::test {
namespace {

// Whether a child gets through `work` with no failure, and without hanging.
testing::AssertionResult InChild(const std::function<void()>& work) {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    work();
    std::fflush(nullptr);
    _exit(testing::Test::HasFailure() ? 1 : 0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  return testing::AssertionResult(status == 0) << "its status is " << status;
}

int CountWorkers() {
  int count = 0;
  for (const auto& thread :
       std::filesystem::directory_iterator("/proc/self/task")) {
    std::string name;
    std::getline(std::ifstream(thread.path() / "comm"), name);
    if (name == "weldnn") ++count;
  }
  return count;
}

class Fork : public testing::Test {
 protected:
  DeviceTensor NewTensor() const {
    return context_->CreateTensor(Image(), {.readable = true, .writable = true})
        .value();
  }

  // Returns where the result will be.
  DeviceTensor Submit() const {
    const DeviceTensor x = NewTensor();
    DeviceTensor y = NewTensor();
    const Floats input = Ramp(Image().element_count(), 0.3F);
    EXPECT_EQ(context_->Write(x, std::as_bytes(std::span(input))),
              absl::OkStatus());
    EXPECT_EQ(context_->Dispatch(*model_, {{"x", x}}, {{"y", y}}),
              absl::OkStatus());
    return y;
  }

  Floats Read(const DeviceTensor& tensor) const {
    const Promise<Buffer> read;
    EXPECT_EQ(context_->Read(tensor, read), absl::OkStatus());
    const Buffer bytes = read.Wait().value();
    Floats values(Image().element_count());
    std::memcpy(values.data(), bytes.data(), bytes.size());
    return values;
  }

  void UseEverything() const {
    EXPECT_EQ(Infer(*model_), expected_);
    EXPECT_EQ(Read(Submit()), expected_);
    EXPECT_EQ(Infer(context_->Compile(SmallNetwork()).value()), expected_);
    const Promise<CompiledGraph> built;
    ASSERT_EQ(context_->Build(SmallNetwork(), {}, built), absl::OkStatus());
    EXPECT_EQ(Infer(built.Wait().value()), expected_);
  }

  void DropEverything() {
    model_.reset();
    context_.reset();
  }

  std::optional<Context> context_ = Context::Create({.threads = 3}).value();
  std::optional<CompiledGraph> model_ =
      context_->Compile(SmallNetwork()).value();
  const Floats expected_ = Infer(*model_);
};

TEST_F(Fork, AChildAndItsOwnChildRunAndCompile) {
  UseEverything();
  EXPECT_TRUE(InChild([&] {
    UseEverything();
    EXPECT_TRUE(InChild([&] { UseEverything(); }));
    DropEverything();
  }));
  UseEverything();
}

TEST_F(Fork, AChildDropsWhatItNeverUsed) {
  UseEverything();
  EXPECT_TRUE(InChild([&] { DropEverything(); }));
}

TEST_F(Fork, AChildGetsWorkersOnceItNeedsThem) {
  EXPECT_TRUE(InChild([&] {
    EXPECT_EQ(CountWorkers(), 0);
    EXPECT_EQ(Infer(*model_), expected_);
    while (CountWorkers() < 2) std::this_thread::yield();
    DropEverything();
  }));
}

TEST_F(Fork, QueuedWorkIsDoneInBothButCallbacksOnlyInTheParent) {
  std::promise<void> go_on;
  std::atomic<int> calls = 0;
  const auto hold =
      [&, until = go_on.get_future().share()](const absl::StatusOr<Buffer>&) {
        until.wait();
        ++calls;
      };
  for (int i = 0; i < 2; ++i)
    ASSERT_EQ(context_->Read(NewTensor(), hold), absl::OkStatus());
  const DeviceTensor y = Submit();
  EXPECT_TRUE(InChild([&] {
    EXPECT_EQ(Read(y), expected_);
    EXPECT_EQ(calls, 0);
  }));
  go_on.set_value();
  EXPECT_EQ(Read(y), expected_);
  EXPECT_EQ(calls, 2);
}

TEST_F(Fork, ACallbackMayFork) {
  std::promise<bool> passed;
  const auto callback = [&](const absl::StatusOr<Buffer>&) {
    passed.set_value(InChild([&] { UseEverything(); }));
  };
  ASSERT_EQ(context_->Read(NewTensor(), callback), absl::OkStatus());
  EXPECT_TRUE(passed.get_future().get());
  DropEverything();
}

TEST_F(Fork, WhileOtherThreadsRunDispatchAndCompile) {
  std::atomic<bool> stop = false;
  std::vector<std::jthread> others;
  const auto keep_on = [&](const std::function<Floats()>& work) {
    others.emplace_back([&, work] {
      while (!stop) EXPECT_EQ(work(), expected_);
    });
  };
  keep_on([&] { return Infer(*model_); });
  keep_on([&] { return Read(Submit()); });
  keep_on([&] { return Infer(context_->Compile(SmallNetwork()).value()); });
  for (int i = 0; i < 12 && !HasFailure(); ++i) {
    const DeviceTensor y = Submit();
    EXPECT_TRUE(InChild([&] {
      EXPECT_EQ(Read(y), expected_);
      UseEverything();
      DropEverything();
    }));
  }
  stop = true;
}

}  // namespace
}  // namespace weldnn::test
