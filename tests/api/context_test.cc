#include "weldnn/context.h"

#include <thread>
#include <vector>

#include "gtest/gtest.h"
#include "tests/runtime/allocations.h"
#include "weldnn/builder.h"

namespace weldnn {
namespace {

using Floats = std::vector<float>;

constexpr int64_t kSide = 96;
constexpr int64_t kCount = kSide * kSide;

TensorType Matrix() { return {DataType::kFloat32, {kSide, kSide}}; }

// y = relu(x w) w, where w is all ones. The graph and the context are gone by
// the time that it runs.
CompiledGraph CompileTwoLayers(const CompileOptions& options = {}) {
  GraphBuilder b;
  const Operand w = b.Constant(Matrix(), Floats(kCount, 1));
  const Operand hidden = b.Relu(b.Matmul(b.Input("x", Matrix()), w));
  const Graph graph = b.Build({{"y", b.Matmul(hidden, w)}}).value();
  return Context::Create({.threads = 3})->Compile(graph, options).value();
}

TEST(Context, ChecksItsThreadCount) {
  EXPECT_EQ(Context::Create({.threads = 5})->threads(), 5);
  EXPECT_GE(Context::Create()->threads(), 1);
  EXPECT_FALSE(Context::Create({.threads = -1}).ok());
}

TEST(CompiledGraph, RunsOnTheCallersBuffersWithoutAllocating) {
  for (bool fuse : {true, false}) {
    const CompiledGraph model = CompileTwoLayers({.fuse = fuse});
    ASSERT_EQ(model.inputs().size(), 1U);
    EXPECT_EQ(model.inputs()[0].name, "x");
    EXPECT_EQ(model.outputs()[0].type, Matrix());

    const Floats x(kCount, 2);
    Floats y(kCount);
    Floats again(kCount);
    std::vector<std::byte> workspace(model.workspace_bytes(), std::byte{0xff});
    const int64_t before = AllocationCount();
    ASSERT_TRUE(model.Run({{"x", x}}, {{"y", y}}).ok());
    ASSERT_TRUE(
        model.Run({{"x", x}}, {{"y", again}}, {.workspace = workspace}).ok());
    EXPECT_EQ(AllocationCount(), before);
    EXPECT_TRUE(y == Floats(kCount, 2 * kCount));
    EXPECT_TRUE(again == y);
  }
}

TEST(CompiledGraph, RunsOnNamedTensors) {
  const CompiledGraph model = CompileTwoLayers();
  Tensor x = Tensor::Zeros(Matrix()).value();
  x.Set(0, 1);
  const Tensor y = model.Run({{"x", x}}).value().at("y");
  EXPECT_EQ(y.type, Matrix());
  EXPECT_EQ(y.Get(0).As<double>(), kSide);
  EXPECT_EQ(y.Get(kSide).As<double>(), 0);

  EXPECT_FALSE(model.Run({}).ok());
  EXPECT_FALSE(model.Run({{"x", x}, {"other", x}}).ok());
  x.type.shape = {kCount};
  EXPECT_EQ(
      model.Run({{"x", x}}).status().message(),
      R"(input "x" is float32[9216], but the graph takes float32[96,96])");
}

TEST(CompiledGraph, RunsOnSeveralThreadsAtOnce) {
  const CompiledGraph model = CompileTwoLayers();
  std::vector<std::jthread> callers;
  for (float value : {1.0F, 2.0F, 3.0F, 4.0F}) {
    callers.emplace_back([model, value] {
      const Floats x(kCount, value);
      for (int i = 0; i < 100; ++i) {
        Floats y(kCount);
        ASSERT_TRUE(model.Run({{"x", x}}, {{"y", y}}).ok());
        ASSERT_TRUE(y == Floats(kCount, value * kCount));
      }
    });
  }
}

}  // namespace
}  // namespace weldnn
