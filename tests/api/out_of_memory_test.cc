// The calls that a program makes while it serves, with no memory or no threads
// left for them.

#include <sys/resource.h>
#include <unistd.h>

#include <fstream>
#include <semaphore>
#include <thread>

#include "absl/cleanup/cleanup.h"
#include "gmock/gmock.h"
#include "tests/api/fixtures.h"
#include "tests/runtime/allocations.h"
#include "weldnn/weldnn_c.h"

namespace weldnn::test {
namespace {

using absl::StatusCode;
using testing::HasSubstr;

// Memory runs out at each of the call's allocations in turn, and stays out,
// until the call has enough. `call` must allocate nothing itself.
void Starve(absl::FunctionRef<absl::Status()> call,
            StatusCode in_the_end = StatusCode::kOk) {
  absl::Status status;
  int64_t allowed = 0;
  do {
    const AllocationLimit limit(allowed++);
    status = call();
  } while (absl::IsResourceExhausted(status));
  EXPECT_EQ(status.code(), in_the_end) << status;
  EXPECT_GT(allowed, 1);
}

// Gives the error of the call that takes a callback, or else the callback's.
template <typename T>
absl::Status Await(auto call) {
  absl::Status status;
  std::binary_semaphore done(0);
  WELDNN_RETURN_IF_ERROR(call([&](const absl::StatusOr<T>& result) {
    status = result.status();
    done.release();
  }));
  done.acquire();
  return status;
}

class OutOfMemoryTest : public testing::Test {
 protected:
  void SetUp() override {
    if (!kHeapIsOurs) GTEST_SKIP() << "A sanitizer has the heap.";
  }

  const Context context_ = Context::Create({.threads = 3}).value();
  const TensorType type_ = Image();
  const Floats x_ = Ramp(type_.element_count(), 0.3F);
};

TEST_F(OutOfMemoryTest, GettingAGraphThatIsCompiled) {
  Starve([] { return Context::Create({.threads = 9}).status(); });

  const Graph graph = SmallNetwork();
  const auto folder = Folder();
  const auto path = folder / "small.weld";
  ASSERT_TRUE(CompileToFile(graph, path).ok());
  Starve([&] { return context_.Load(path).status(); });

  const CompileOptions options = {.cache = {folder / "cache"}};
  const Floats y = Infer(context_.Compile(graph, options).value());
  Starve([&] { return context_.Compile(graph, options).status(); });
  EXPECT_EQ(Infer(context_.Load(path).value()), y);
}

TEST_F(OutOfMemoryTest, Running) {
  const CompiledGraph model = context_.Compile(SmallNetwork()).value();
  const NamedTensors inputs = {{"x", Tensor::Zeros(type_).value()}};
  Starve([&] { return model.Run(inputs).status(); });
  Starve([&] { return model.Run({{"x", x_}}, {}); },
         StatusCode::kInvalidArgument);

  const BatchNormalizationDescriptor descriptor = {.src = type_};
  const auto norm = Normalization::Create(context_, descriptor).value();
  Starve([&] { return norm.Run({{"src", x_}}, {}); },
         StatusCode::kInvalidArgument);
}

TEST_F(OutOfMemoryTest, TheTimelineIsNotLost) {
  const auto bytes = std::as_bytes(std::span(x_));
  Starve([&] { return context_.CreateTensor(type_).status(); });
  Starve([&] { return context_.CreateConstantTensor(type_, bytes).status(); });

  const CompileOptions cancelled;
  cancelled.cancellation.Cancel();
  Starve(
      [&] {
        return Await<CompiledGraph>(
            [&](auto done) { return context_.Build({}, cancelled, done); });
      },
      StatusCode::kCancelled);

  const CompiledGraph model = context_.Compile(SmallNetwork()).value();
  const DeviceTensor x = *context_.CreateTensor(type_, {.writable = true});
  const DeviceTensor y = *context_.CreateTensor(type_, {.readable = true});
  const NamedDeviceTensors inputs = {{"x", x}};
  const NamedDeviceTensors outputs = {{"y", y}};
  Starve([&] { return context_.Write(x, bytes); });
  Starve([&] {
    WELDNN_RETURN_IF_ERROR(context_.Dispatch(model, inputs, outputs));
    return Await<Buffer>([&](auto done) { return context_.Read(y, done); });
  });
}

TEST_F(OutOfMemoryTest, CReportsItOnANewThreadToo) {
  weldnn_status status = WELDNN_OUT_OF_RESOURCES;
  for (int allowed = 0; status == WELDNN_OUT_OF_RESOURCES; ++allowed) {
    std::thread([&] {
      {
        const AllocationLimit limit(allowed);
        status = weldnn_context_create(nullptr, nullptr);
      }
      EXPECT_THAT(weldnn_last_error(),
                  testing::AnyOf("out of memory", HasSubstr("is null")));
    }).join();
  }
  EXPECT_EQ(status, WELDNN_INVALID_ARGUMENT);
}

TEST_F(OutOfMemoryTest, TheAddressSpaceIsCapped) {
  GraphBuilder b;
  const Operand one = b.Input("x", {DataType::kFloat32, {1}});
  const Graph graph = b.Build({{"y", b.Expand(one, {1 << 30})}}).value();
  const CompiledGraph model = context_.Compile(graph).value();
  const Tensor x = Tensor::Zeros(model.inputs()[0].type).value();

  rlimit before;
  ASSERT_EQ(getrlimit(RLIMIT_AS, &before), 0);
  const absl::Cleanup restore = [&] { setrlimit(RLIMIT_AS, &before); };
  rlim_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  const rlimit capped = {pages * getpagesize() + (64 << 20), before.rlim_max};
  ASSERT_EQ(setrlimit(RLIMIT_AS, &capped), 0);

  const absl::Status threads = Context::Create({.threads = 1024}).status();
  EXPECT_THAT(threads.message(), HasSubstr("could not start thread"));
  for (const absl::Status& status :
       {threads, context_.CreateTensor(model.outputs()[0].type).status(),
        model.Run({{"x", x}}).status()})
    EXPECT_TRUE(absl::IsResourceExhausted(status)) << status;
}

}  // namespace
}  // namespace weldnn::test
