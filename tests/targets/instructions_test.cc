// The dot instructions of each target, and products of bfloat16.

#include <algorithm>
#include <string>
#include <tuple>
#include <vector>

#include "api/driver/driver.h"
#include "codegen/backend/targets.h"
#include "gmock/gmock.h"
#include "graph/reference/evaluate.h"
#include "gtest/gtest.h"
#include "tests/differential/is_close.h"
#include "tests/differential/network.h"
#include "tests/differential/variants.h"
#include "tests/targets/run.h"

namespace weldnn::test {
namespace {

using enum DataType;
using testing::HasSubstr;

Target Named(std::string_view name) {
  return codegen::FindTarget(name).value();
}

Graph ProductOfBytes() {
  Network net;
  return net.Finish(
      {net.Matmul(net.Cast(net.In({8, 64}, kUint8), kInt16),
                  net.Cast(net.Weights({64, 96}, kInt8), kInt16))});
}

TEST(Instructions, OfEachTargetAreInItsCode) {
  Network net;
  const Graph floats =
      net.Finish({net.Matmul(net.In({8, 64}), net.Weights({64, 96}))});
  const Graph bytes = ProductOfBytes();
  for (const auto& [name, graph, instruction] :
       {std::tuple("x86-64-v2", &bytes, "pmaddwd"),
        {"x86-64-v4", &bytes, "vpmaddwd"},
        {"x86-64-v3+vnni", &bytes, "vpdpbusd"},
        {"x86-64-v4+vnni", &bytes, "vpdpbusd"},
        {"x86-64-v4+bf16", &floats, "vdpbf16ps"},
        {"aarch64+dotprod", &bytes, "sdot"},
        {"aarch64+i8mm", &bytes, "smmla"},
        {"aarch64+bf16", &floats, "bfdot"}}) {
    const CompilerOptions options = {.precision = Precision::kBFloat16,
                                     .target = Named(name)};
    EXPECT_THAT(CompileToText(*graph, options, Stage::kAssembly).value(),
                HasSubstr(instruction))
        << name;
  }
}

TEST(Instructions, ThatTheCpuLacksAreNamedByTheLoader) {
  const std::vector<Tensor> inputs = {Tensor::Zeros({kUint8, {8, 64}}).value()};
  const auto run = [&](std::string_view target, const std::string& cpu) {
    return RunOnAArch64(
               CompileProgram(ProductOfBytes(), {.target = Named(target)})
                   .value(),
               inputs, cpu)
        .status();
  };
  EXPECT_THAT(run("aarch64+dotprod", "cortex-a53").message(),
              HasSubstr("needs dotprod"));
  EXPECT_EQ(run("aarch64+dotprod", "cortex-a76"), absl::OkStatus());
  EXPECT_THAT(run("aarch64+i8mm", "cortex-a76").message(),
              HasSubstr("needs i8mm"));
}

// With `rounds`, the graph spells out what the option allows.
Graph Layers(bool rounds) {
  Network net;
  const auto factor = [&](Operand x) {
    return rounds ? net.Cast(net.Cast(x, kBFloat16), kFloat32) : x;
  };
  const Operand x = factor(net.In({2, 6, Dim::Named("h", {.hint = 9}), 11}));
  const auto conv = [&](const Shape& filter, const Conv2dOptions& options) {
    return net.Conv2d(x, factor(net.Weights(filter)), options);
  };
  return net.Finish(
      {conv({20, 6, 3, 3}, {.padding = {1, 1, 2, 0}}),
       conv({18, 3, 2, 1}, {.groups = 2}),
       conv({33, 6, 1, 1}, {.strides = {2, 2}}),
       net.ConvTranspose2d(x, factor(net.Weights({6, 5, 3, 3})),
                           {.strides = {2, 2}}),
       net.Matmul(x, factor(net.Weights({11, 50}))),
       net.Matmul(
           x, factor(net.Cast(net.Weights({11, 1500}, kFloat16), kFloat32)))});
}

std::vector<Tensor> Pictures(int64_t height) {
  Tensor x = Tensor::Zeros({kFloat32, {2, 6, height, 11}}).value();
  for (int64_t i = 0; i < x.type.element_count(); ++i)
    x.Set(i, i * 7919 % 1009 / 333.0 - 1.5);
  return {x};
}

TEST(BFloat16, RoundsTheFactorsAndNothingElse) {
  Target spelled = codegen::HostTarget();
  spelled.dots.insert(spelled.dots.begin(), {kBFloat16, kBFloat16});
  std::vector<Target> targets = {spelled, Named("aarch64+bf16")};
  if (CanRun(Named("x86-64-v4+bf16")))
    targets.push_back(Named("x86-64-v4+bf16"));
  for (const Target& target : targets) {
    const Program program =
        CompileChecked(
            Layers(false),
            {.precision = Precision::kBFloat16, .threads = 2, .target = target})
            .value();
    EXPECT_EQ(
        std::ranges::count(program.steps, "tiled-bfloat16",
                           [](const Step& step) { return step.summary.kind; }),
        6);
    for (const int64_t height : {2, 9}) {
      const std::vector<Tensor> expected =
          EvaluateReference(Layers(true), Pictures(height)).value();
      const std::vector<Tensor> actual =
          RunChecked(program, Pictures(height)).value();
      for (size_t i = 0; i < expected.size(); ++i)
        EXPECT_TRUE(IsClose(actual[i], expected[i])) << target.name << " " << i;
    }
  }
}

TEST(BFloat16, ChangesNothingUnlessAllowedAndAtHand) {
  const auto code = [](std::string_view target, Precision precision) {
    return CompileProgram(Layers(false),
                          {.precision = precision, .target = Named(target)})
        .value()
        .code;
  };
  EXPECT_EQ(code("x86-64-v3", Precision::kBFloat16),
            code("x86-64-v3", Precision::kFloat32));
  EXPECT_EQ(code("x86-64-v4+bf16", Precision::kFloat32),
            code("x86-64-v4+vnni", Precision::kFloat32));
}

}  // namespace
}  // namespace weldnn::test
