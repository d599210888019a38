#include "weldnn/offline.h"

#include "api/driver/driver.h"
#include "api/driver/weld_file.h"
#include "gmock/gmock.h"
#include "tests/api/fixtures.h"

namespace weldnn::test {
namespace {

using testing::FloatNear;
using testing::HasSubstr;
using testing::Pointwise;

TEST(CompileToFile, GivesTheBitsOfCompileOnAnyThreads) {
  const auto path = Folder() / "m.weld";
  ASSERT_EQ(CompileToFile(SmallNetwork(), path), absl::OkStatus());
  const Floats expected = Infer(*Context::Create()->Compile(SmallNetwork()));
  for (int threads : {1, 3, 11})
    EXPECT_EQ(Infer(Context::Create({threads})->Load(path).value()), expected);
}

TEST(CompileToFile, WritesTheSameBytesWhateverTheOrderOrTheCache) {
  const auto folder = Folder();
  const auto bytes = [&](const std::vector<std::string>& targets,
                         const CompileOptions& options) {
    EXPECT_TRUE(
        CompileToFile(SmallNetwork(), folder / "m", targets, options).ok());
    return Contents(folder / "m");
  };
  const std::string first = bytes({"x86-64-v2", "aarch64"}, {});
  for (int i = 0; i < 2; ++i) {
    EXPECT_TRUE(first == bytes({"aarch64", "x86-64-v2", "aarch64"},
                               {.cache = {folder / "cache"}}));
  }
}

TEST(CompileToMemory, ALoaderSharesAlignedBytesAndCopiesOthers) {
  const Context context = Context::Create().value();
  const Floats expected = Infer(*context.Compile(SmallNetwork()));
  const Buffer file = CompileToMemory(SmallNetwork()).value();
  for (const int offset : {0, 1, 8}) {
    auto owner =
        std::make_shared<Buffer>(*Buffer::Allocate(file.size() + offset));
    std::byte* bytes = owner->mutable_data() + offset;
    std::copy_n(file.data(), file.size(), bytes);
    const CompiledGraph model =
        context.LoadFromMemory({owner, bytes, file.size()}).value();
    EXPECT_EQ(owner.use_count() > 1, offset == 0);
    owner.reset();
    EXPECT_EQ(Infer(model), expected);
  }
  EXPECT_THAT(context.LoadFromMemory({}).status().message(),
              HasSubstr("the model in memory: is truncated"));
}

TEST(CompileToMemory, OpenSizesNeedASession) {
  GraphBuilder b;
  const Operand x = b.Input("x", DataType::kInt32, {Dim::Named("n")});
  const Buffer file = CompileToMemory(*b.Build({{"y", b.Neg(x)}})).value();
  const Context context = Context::Create().value();
  EXPECT_THAT(context.LoadFromMemory(file).status().message(),
              HasSubstr("open it as a Session"));
  Tensor input = Tensor::Zeros({DataType::kInt32, {5}}).value();
  input.Set(4, 3);
  const Session session = Session::FromWeld(context, file).value();
  EXPECT_EQ(session.Run({{"x", input}})->at("y").Get(4).As<int>(), -3);
}

TEST(CompileToFile, ALoaderPicksATargetThatRuns) {
  const auto path = Folder() / "m.weld";
  const Context context = Context::Create().value();
  ASSERT_TRUE(CompileToFile(SmallNetwork(), path,
                            {"aarch64", "x86-64-v2", "x86-64-v3", "x86-64-v4"})
                  .ok());
  EXPECT_THAT(
      Infer(context.Load(path).value()),
      Pointwise(FloatNear(1e-4), Infer(*context.Compile(SmallNetwork()))));

  ASSERT_TRUE(CompileToFile(SmallNetwork(), path, {"aarch64"}).ok());
  EXPECT_THAT(context.Load(path).status().message(),
              HasSubstr("needs an aarch64 CPU"));
}

// Winograd's convs, with a norm folded into them, and a matmul.
Graph HeavyNetwork(const Dim& batch = 1) {
  GraphBuilder b;
  const auto weights = [&](const Shape& shape, float scale) {
    Floats values = Ramp(ElementCount(shape), scale);
    for (size_t i = 0; i < values.size(); ++i)
      values[i] += scale / (i % 251 + 1);
    return b.Constant({DataType::kFloat32, shape}, values);
  };
  const auto conv = [&](Operand x, int64_t from, int64_t to) {
    x = b.Conv2d(x, weights({to, from, 3, 3}, 0.01F),
                 {.padding = {1, 1, 1, 1}});
    return b.BatchNormalization(x, weights({to}, 0.1F),
                                b.Abs(weights({to}, 1)));
  };
  const Operand x = b.Input("x", DataType::kFloat32, {batch, 16, 12, 12});
  const Operand y =
      b.Reshape(conv(b.Tanh(conv(x, 16, 256)), 256, 16), {batch * 16, 144});
  return b
      .Build(
          {{"y",
            b.Reshape(b.Matmul(b.Tanh(b.Matmul(y, weights({144, 2048}, 0.01F))),
                               weights({2048, 144}, 0.02F)),
                      {batch, 16, 12, 12})}})
      .value();
}

TEST(CompileToFile, ACompactFileHoldsEachWeightOnceAndGivesTheSameBits) {
  const auto folder = Folder();
  const std::vector<std::string> targets = {"aarch64", "x86-64-v2",
                                            "x86-64-v3"};
  const CompileOptions cached = {.cache = {folder / "cache"}};
  ASSERT_EQ(CompileToFile(HeavyNetwork(), folder / "packed", targets, cached),
            absl::OkStatus());
  ASSERT_EQ(CompileToFile(HeavyNetwork(), folder / "compact", targets, cached,
                          {.compact = true}),
            absl::OkStatus());
  constexpr int64_t kWeightBytes = int64_t{4} * 2 * (16 * 256 * 9 + 144 * 2048);
  EXPECT_LT(file_size(folder / "compact"), 1.05 * kWeightBytes);
  EXPECT_GT(file_size(folder / "packed"), 2 * kWeightBytes);
  const Floats expected =
      Infer(Context::Create()->Load(folder / "packed").value());
  for (int threads : {1, 3})
    EXPECT_EQ(
        Infer(Context::Create({threads})->Load(folder / "compact").value()),
        expected);
}

TEST(CompileToFile, WhatACompactFilePacksCountsAgainstTheCap) {
  const auto path = Folder() / "m.weld";
  ASSERT_EQ(
      CompileToFile(HeavyNetwork(), path, {"host"}, {}, {.compact = true}),
      absl::OkStatus());
  const Context context = Context::Create({.max_bytes = 2 << 20}).value();
  EXPECT_TRUE(absl::IsResourceExhausted(context.Load(path).status()));
  EXPECT_EQ(context.used_bytes(), 0);
}

// Packing adds an axis, so a step's result may be beyond a graph's limits.
TEST(CompileToFile, LoadsAMatmulOfTheHighestRank) {
  GraphBuilder b;
  const Operand x = b.Input("x", {DataType::kFloat32, Shape(kMaxRank, 2)});
  const auto path = Folder() / "m.weld";
  ASSERT_EQ(CompileToFile(b.Build({{"y", b.Matmul(x, b.Transpose(x))}}).value(),
                          path),
            absl::OkStatus());
  EXPECT_EQ(Context::Create()->Load(path).status(), absl::OkStatus());
}

TEST(CompileToFile, AFailureLeavesTheEarlierFile) {
  const auto path = Folder() / "m.weld";
  ASSERT_TRUE(WriteFile(path, {"earlier"}).ok());
  EXPECT_THAT(CompileToFile(SmallNetwork(), path, {"sparc"}).message(),
              HasSubstr("x86-64-v3"));
  const Cancellation stop;
  stop.Cancel();
  EXPECT_TRUE(absl::IsCancelled(
      CompileToFile(SmallNetwork(), path, {"host"}, {.cancellation = stop})));
  EXPECT_EQ(Contents(path), "earlier");
}

TEST(Targets, EachUsesItsOwnRegistersAndNoWiderOnes) {
  const auto assembly = [](const std::string& name) {
    return CompileToText(SmallNetwork(), {.target = FindTargets({name})->at(0)},
                         Stage::kAssembly)
        .value();
  };
  using testing::AllOf;
  using testing::ContainsRegex;
  using testing::Not;
  EXPECT_THAT(assembly("x86-64-v2"),
              AllOf(HasSubstr("%xmm"), Not(HasSubstr("\tv"))));
  EXPECT_THAT(assembly("x86-64-v3"),
              AllOf(ContainsRegex("vfmadd.*%ymm"), Not(HasSubstr("%zmm"))));
  EXPECT_THAT(assembly("x86-64-v4"), ContainsRegex("vfmadd.*%zmm"));
  // adrp would tie the code to its place in a page.
  EXPECT_THAT(assembly("aarch64"),
              AllOf(ContainsRegex("fmla.*\\.4s"), Not(HasSubstr("adrp"))));
}

TEST(Targets, ATileOfAvx2KeepsItsSumsInRegisters) {
  GraphBuilder b;
  const TensorType rows = {DataType::kFloat32, {128, 384}};
  const Operand product = b.Matmul(
      b.Input("x", rows),
      b.Constant({DataType::kFloat32, {384, 384}}, Ramp(384 * 384, 0.01F)));
  const Graph graph =
      b.Build({{"y", b.Add(product, b.Input("residual", rows))}}).value();
  for (const std::string name : {"x86-64-v3", "x86-64-v3+vnni"}) {
    const std::string text =
        CompileToText(graph,
                      {.threads = 8, .target = FindTargets({name})->at(0)},
                      Stage::kAssembly)
            .value();
    EXPECT_THAT(
        text,
        testing::Not(testing::ContainsRegex("%ymm[0-9]+, -?[0-9]*\\(%rsp")));
  }
}

TEST(Targets, AArch64LeavesThePlatformsRegisterAlone) {
  GraphBuilder b;
  const TensorType type = {DataType::kFloat32, {1000}};
  Operand sum = b.Input("x", type);
  for (int i = 0; i < 40; ++i)
    sum = b.Add(sum, b.Input(std::to_string(i), type));
  const std::string text =
      CompileToText(b.Build({{"y", sum}}).value(),
                    {.target = FindTargets({"aarch64"})->at(0)},
                    Stage::kAssembly)
          .value();
  // Its addresses take all the others.
  EXPECT_THAT(text, testing::AllOf(HasSubstr("x17"), HasSubstr("x19")));
  EXPECT_THAT(text, testing::Not(testing::ContainsRegex("[^0][xw]18")));
}

}  // namespace
}  // namespace weldnn::test
