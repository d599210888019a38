// A program that may run in place is right either way, and copies its input
// only where it has to.

#include <functional>
#include <vector>

#include "absl/strings/str_cat.h"
#include "api/driver/driver.h"
#include "graph/reference/evaluate.h"
#include "runtime/executable.h"
#include "tests/api/normalization/harness.h"
#include "weldnn/builder.h"

namespace weldnn::test {
namespace {

using Body = std::function<std::vector<Operand>(GraphBuilder&, Operand)>;

// Checks a run in place, and returns whether it copied.
bool Copies(const Body& body, const Shape& shape = {203, 203}) {
  const Tensor x = Seeded({shape}).at("src");
  GraphBuilder b;
  NamedOperands named;
  for (const Operand y : body(b, b.Input("x", x.type))) {
    named.emplace_back(absl::StrCat("y", named.size()), y);
  }
  const Graph graph = b.Build(named).value();
  const std::vector<Tensor> results = EvaluateReference(graph, {x}).value();

  NamedTensors expected;
  NamedTensors actual;
  std::vector<OutputBuffer> outputs;
  for (size_t i = 0; i < named.size(); ++i) {
    const std::string& name = named[i].first;
    expected[name] = results[i];
    actual[name] = i == 0 ? Clone(x) : Tensor::Zeros(results[i].type).value();
    Buffer& data = actual[name].data;
    outputs.emplace_back(name, data.mutable_data(), data.size());
  }
  const auto executable =
      Executable::Load(
          CompileProgram(graph, {.threads = 3, .in_place = true}).value(),
          ThreadPool::Create(3).value())
          .value();
  EXPECT_EQ(
      executable->Run({{"x", outputs[0].data, outputs[0].bytes}}, outputs),
      absl::OkStatus());
  EXPECT_TRUE(AreClose(actual, expected));
  return executable->program().in_place->copy.has_value();
}

TEST(InPlace, NormalizationsNeedNoCopy) {
  const Shape shape = {4, 24, 24, 24};
  for (const int64_t axis : {1, 3}) {
    EXPECT_FALSE(Copies(
        [&](GraphBuilder& b, Operand x) {
          return b.BatchNormalizationTraining(x, {.axis = axis});
        },
        shape));
    EXPECT_FALSE(Copies(
        [&](GraphBuilder& b, Operand x) {
          return b.GroupNormalizationTraining(x, 3, {.axis = axis});
        },
        shape));
  }
}

TEST(InPlace, ReadingOtherElementsNeedsACopy) {
  EXPECT_TRUE(Copies([](GraphBuilder& b, Operand x) {
    return std::vector{b.Add(x, b.Transpose(x))};
  }));
  EXPECT_TRUE(Copies([](GraphBuilder& b, Operand x) {
    return std::vector{b.Sub(x, b.Slice(x, {0, 0}, {1, 203}))};
  }));
}

TEST(InPlace, ReadingAfterwardsNeedsACopy) {
  EXPECT_TRUE(Copies([](GraphBuilder& b, Operand x) {
    const Operand y = b.Softmax(x, 1);
    return std::vector{y, b.ReduceSum(b.Mul(x, y), {.axes = {0}})};
  }));
}

}  // namespace
}  // namespace weldnn::test
