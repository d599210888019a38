// The part of Context that is WebNN's MLContext.

#include <algorithm>
#include <cstring>
#include <future>
#include <optional>
#include <span>

#include "gmock/gmock.h"
#include "tests/api/fixtures.h"
#include "tests/api/promise.h"

namespace weldnn::test {
namespace {

using testing::Each;
using testing::HasSubstr;

constexpr TensorUsage kBoth = {.readable = true, .writable = true};

TensorType Vector(int64_t size = 4) { return {DataType::kFloat32, {size}}; }

absl::Span<const std::byte> Bytes(const Floats& values) {
  return std::as_bytes(std::span(values));
}

Floats ToFloats(const Buffer& buffer) {
  Floats values(buffer.size() / 4);
  std::memcpy(values.data(), buffer.data(), buffer.size());
  return values;
}

Floats Read(const Context& context, const DeviceTensor& tensor) {
  const Promise<Buffer> promise;
  EXPECT_TRUE(context.Read(tensor, promise).ok());
  return ToFloats(promise.Wait().value());
}

absl::StatusOr<CompiledGraph> Build(const Context& context, const Graph& graph,
                                    const CompileOptions& options = {}) {
  const Promise<CompiledGraph> promise;
  WELDNN_RETURN_IF_ERROR(context.Build(graph, options, promise));
  return promise.Wait();
}

// y = x + 1, where the 1 is a constant tensor.
CompiledGraph Increment(const Context& context) {
  const auto ones = context.CreateConstantTensor(Vector(), Bytes({1, 1, 1, 1}));
  GraphBuilder b;
  const Operand y =
      b.Add(b.Input("x", Vector()), b.Constant(context.ValueOf(*ones).value()));
  return Build(context, b.Build({{"y", y}}).value()).value();
}

// Holds up the timeline until it is destroyed.
class Gate {
 public:
  explicit Gate(const Context& context) {
    EXPECT_TRUE(context
                    .Read(*context.CreateTensor(Vector(), kBoth),
                          [opened = open_.get_future().share()](const auto&) {
                            opened.wait();
                          })
                    .ok());
  }
  ~Gate() { open_.set_value(); }

 private:
  std::promise<void> open_;
};

TEST(Timeline, KeepsTheOrderOfCallsAndWhatTheyNeed) {
  const Context context = Context::Create().value();
  const Promise<Buffer> early;
  const Promise<Buffer> late;
  {
    const CompiledGraph graph = Increment(context);
    const DeviceTensor a = *context.CreateTensor(Vector(), kBoth);
    const DeviceTensor b = *context.CreateTensor(Vector(), kBoth);
    const Gate gate(context);
    Floats values = {1, 2, 3, 4};
    ASSERT_TRUE(context.Write(a, Bytes(values)).ok());
    values.assign(4, -1);
    for (int i = 0; i < 100; ++i) {
      ASSERT_TRUE(context.Dispatch(graph, {{"x", a}}, {{"y", b}}).ok());
      ASSERT_TRUE(context.Dispatch(graph, {{"x", b}}, {{"y", a}}).ok());
    }
    ASSERT_TRUE(context.Read(a, early).ok());
    ASSERT_TRUE(context.Write(a, Bytes(values)).ok());
    ASSERT_TRUE(context.Read(a, late).ok());
  }
  EXPECT_EQ(ToFloats(early.Wait().value()), (Floats{201, 202, 203, 204}));
  EXPECT_THAT(ToFloats(late.Wait().value()), Each(-1));
}

TEST(Timeline, ANewTensorIsZerosWhateverWasInItsMemory) {
  for (int64_t size : {4, 5000, 1 << 20}) {
    for (int i = 0; i < 3; ++i) {
      const Context context = Context::Create().value();
      const DeviceTensor tensor = *context.CreateTensor(Vector(size), kBoth);
      ASSERT_EQ(Read(context, tensor), Floats(size, 0));
      ASSERT_TRUE(context.Write(tensor, Bytes(Floats(size, 7))).ok());
      ASSERT_EQ(Read(context, tensor), Floats(size, 7));
    }
  }
}

TEST(Timeline, NamesWhatIsWrongWithACall) {
  const Context context = Context::Create().value();
  const Context other = Context::Create().value();
  const CompiledGraph graph = Increment(context);
  const DeviceTensor x = *context.CreateTensor(Vector());
  const DeviceTensor y = *context.CreateTensor(Vector(), kBoth);
  const DeviceTensor foreign = *other.CreateTensor(Vector(), kBoth);
  const DeviceTensor square =
      *context.CreateTensor({DataType::kFloat32, {2, 2}});
  const DeviceTensor constant =
      *context.CreateConstantTensor(Vector(), Bytes(Floats(4)));
  const auto with_input = [&](const DeviceTensor& input) {
    return context.Dispatch(graph, {{"x", input}}, {{"y", y}});
  };
  const std::vector<std::pair<absl::Status, std::string>> refusals = {
      {context.Write(x, Bytes(Floats(4))), "not writable"},
      {context.Write(y, Bytes(Floats(3))), "has 12 bytes"},
      {context.Write(foreign, Bytes(Floats(4))), "another context"},
      {context.Read(x, Promise<Buffer>()), "not readable"},
      {context.Read(foreign, Promise<Buffer>()), "another context"},
      {context.ValueOf(y).status(), "not constant"},
      {other.ValueOf(constant).status(), "another context"},
      {context.CreateTensor(Vector(0)).status(), "dimension of 0"},
      {other.Dispatch(graph, {}, {}), "graph belongs to another"},
      {context.Dispatch(graph, {{"x", x}}, {}), "output \"y\" is missing"},
      {context.Dispatch(graph, {{"x", x}, {"z", square}}, {{"y", y}}),
       "no input \"z\""},
      {with_input(y), "bound twice"},
      {with_input(foreign), "another context"},
      {with_input(square), "float32[2,2]"},
      {with_input(constant), "constant"}};
  for (const auto& [status, message] : refusals) {
    EXPECT_TRUE(absl::IsInvalidArgument(status)) << message;
    EXPECT_THAT(status.message(), HasSubstr(message));
  }
  ASSERT_TRUE(with_input(x).ok());
  EXPECT_THAT(Read(context, y), Each(1));
}

TEST(Timeline, ALostContextFailsWhatIsPendingAndWhatFollows) {
  const Context context = Context::Create().value();
  const DeviceTensor tensor = *context.CreateTensor(Vector(), kBoth);
  const Promise<Buffer> read;
  {
    const Gate gate(context);
    ASSERT_TRUE(context.Read(tensor, read).ok());
    context.Lose();
  }
  for (const absl::Status& status :
       {read.Wait().status(), context.CreateTensor(Vector()).status(),
        context.Write(tensor, Bytes(Floats(4))),
        Build(context, SmallNetwork()).status(),
        context.Compile(SmallNetwork()).status(),
        Normalization::Create(context,
                              BatchNormalizationDescriptor{.src = Image()})
            .status()})
    EXPECT_TRUE(absl::IsFailedPrecondition(status)) << status;
}

TEST(Timeline, ItsEndWaitsForEveryCallbackEvenFromOne) {
  std::atomic<int> calls = 0;
  {
    const Context context = Context::Create().value();
    for (int i = 0; i < 20; ++i)
      ASSERT_TRUE(
          context.Build(SmallNetwork(), {}, [&](const auto&) { ++calls; })
              .ok());
  }
  EXPECT_EQ(calls, 20);

  const Promise<Buffer> after;
  std::optional<Context> context = Context::Create().value();
  const DeviceTensor tensor = *context->CreateTensor(Vector(), kBoth);
  {
    const Gate gate(*context);
    ASSERT_TRUE(
        context->Read(tensor, [&](const auto&) { context.reset(); }).ok());
    ASSERT_TRUE(context->Read(tensor, after).ok());
  }
  EXPECT_TRUE(absl::IsFailedPrecondition(after.Wait().status()));
}

TEST(Timeline, ABuildCanBeCancelledAlone) {
  const Context context = Context::Create().value();
  const Cancellation stop;
  const Promise<CompiledGraph> cancelled;
  std::promise<void> queued;
  const auto cancel = [&, ready = queued.get_future().share()](const auto&) {
    ready.wait();
    stop.Cancel();
  };
  ASSERT_TRUE(context.Build(SmallNetwork(), {}, cancel).ok());
  ASSERT_TRUE(
      context.Build(SmallNetwork(), {.cancellation = stop}, cancelled).ok());
  queued.set_value();
  EXPECT_TRUE(absl::IsCancelled(cancelled.Wait().status()));
  EXPECT_TRUE(Build(context, SmallNetwork()).ok());
}

TEST(Timeline, TheCapCoversTensorsGraphsAndTheQueue) {
  const Context context = Context::Create({.max_bytes = 1 << 20}).value();
  {
    const auto most = context.CreateTensor(Vector(200'000));
    ASSERT_TRUE(most.ok());
    EXPECT_GE(context.used_bytes(), 800'000);
    EXPECT_TRUE(absl::IsResourceExhausted(
        context.CreateTensor(Vector(100'000)).status()));
  }
  EXPECT_EQ(context.used_bytes(), 0);

  // Its inputs and outputs are small, but what lies between them is not.
  GraphBuilder b;
  const Operand column = b.Input("x", {DataType::kFloat32, {2000, 1}});
  const Operand square = b.Relu(b.Matmul(column, b.Transpose(column)));
  const Operand y = b.ReduceSum(b.Matmul(square, square));
  EXPECT_TRUE(absl::IsResourceExhausted(
      Build(context, b.Build({{"y", y}}).value()).status()));

  const CompiledGraph graph = Increment(context);
  const DeviceTensor in = *context.CreateTensor(Vector());
  const DeviceTensor out = *context.CreateTensor(Vector());
  const Gate gate(context);
  absl::Status status;
  for (int i = 0; i < 100'000 && status.ok(); ++i)
    status = context.Dispatch(graph, {{"x", in}}, {{"y", out}});
  EXPECT_TRUE(absl::IsResourceExhausted(status));
}

}  // namespace
}  // namespace weldnn::test
