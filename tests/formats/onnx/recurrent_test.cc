// The two ways to import RNN, GRU and LSTM: as one operator, and unrolled.

#include <cmath>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "graph/reference/evaluate.h"
#include "gtest/gtest.h"
#include "tests/formats/onnx/models.h"

namespace weldnn {
namespace {

std::string Scattered(const std::string& name, const Shape& shape) {
  std::vector<double> values(ElementCount(shape));
  for (size_t i = 0; i < values.size(); ++i) {
    values[i] = std::sin(name.front() + 1.7 * static_cast<double>(i));
  }
  return Floats(name, absl::StrJoin(shape, ","), absl::StrJoin(values, ","));
}

struct Layer {
  std::string op;
  int64_t gates;
  std::vector<std::string> attributes;
};

// Has 4 steps, a batch of 3, 5 features and 2 hidden units.
Graph Import(Layer layer, const std::string& direction, bool batch_first,
             bool unrolled) {
  const int64_t count = direction == "bidirectional" ? 2 : 1;
  const Shape state = batch_first ? Shape{3, count, 2} : Shape{count, 3, 2};
  layer.attributes.push_back("direction=" + direction);
  layer.attributes.emplace_back(batch_first ? "layout=1" : "layout=0");
  if (unrolled) layer.attributes.emplace_back("clip=1000.0");
  const bool lstm = layer.op == "LSTM";
  return Load(Input("x", batch_first ? "3,4,5" : "4,3,5") +
              Scattered("w", {count, 2 * layer.gates, 5}) +
              Scattered("r", {count, 2 * layer.gates, 2}) +
              Scattered("b", {count, 4 * layer.gates}) + Scattered("h", state) +
              Scattered("c", state) +
              Call(lstm ? "y,last,cell" : "y,last", layer.op,
                   lstm ? "x,w,r,b,,h,c" : "x,w,r,b,,h", layer.attributes) +
              "output { name: 'last' }" +
              (lstm ? "output { name: 'cell' }" : ""))
      .value();
}

void ExpectSameResults(const Graph& a, const Graph& b) {
  Tensor x = Tensor::Zeros(a.values[a.inputs[0].value].type.fixed()).value();
  for (int64_t i = 0; i < x.type.element_count(); ++i) x.Set(i, std::cos(i));
  const std::vector<Tensor> actual = EvaluateReference(a, {x}).value();
  const std::vector<Tensor> expected = EvaluateReference(b, {x}).value();
  for (size_t i = 0; i < expected.size(); ++i) {
    ASSERT_EQ(actual[i].type.shape, expected[i].type.shape);
    for (int64_t j = 0; j < expected[i].type.element_count(); ++j) {
      ASSERT_NEAR(actual[i].Get(j).As<double>(),
                  expected[i].Get(j).As<double>(), 1e-5)
          << "element " << j << " of output " << i;
    }
  }
}

TEST(OnnxRecurrent, OneOperatorDoesWhatTheUnrolledStepsDo) {
  for (const Layer& layer :
       std::vector<Layer>{{"RNN", 1},
                          {"GRU", 3},
                          {"GRU", 3, {"linear_before_reset=1"}},
                          {"LSTM", 4}}) {
    for (const std::string direction :
         {"forward", "reverse", "bidirectional"}) {
      for (const bool batch_first : {false, true}) {
        SCOPED_TRACE(absl::StrCat(layer.op, " ", direction, " ", batch_first));
        const Graph loop = Import(layer, direction, batch_first, false);
        const Graph unrolled = Import(layer, direction, batch_first, true);
        EXPECT_LT(loop.nodes.size(), 15);
        EXPECT_GT(unrolled.nodes.size(), 30);
        ExpectSameResults(loop, unrolled);
      }
    }
  }
}

TEST(OnnxRecurrent, RunsBothWaysWithinEachSequencesLength) {
  const auto run = [](const std::string& length) {
    return Result(Input("x", "3,1,1") + Floats("w", "2,1,1", "1,1") +
                  Int64s("length", length) + R"(
      node { op_type: 'RNN' input: ['x', 'w', 'w', '', 'length'] output: 'y'
             attribute { name: 'direction' type: STRING s: 'bidirectional' }
             attribute { name: 'activations' type: STRINGS
                         strings: ['Relu', 'Relu'] } })");
  };
  EXPECT_EQ(run("2"), "[3,2,1,1] 1 3 3 2 0 0");
  EXPECT_EQ(run("3"), "[3,2,1,1] 1 6 3 5 6 3");
}

TEST(OnnxRecurrent, ASequenceOfNoStepsEndsInZeros) {
  EXPECT_EQ(Result(Input("x", "1,2,1") + Floats("w", "1,1,1", "1") +
                   Floats("h", "1,2,1", "100,100") + Int64s("length", "0,1") +
                   Call("all,y", "RNN", "x,w,w,,length,h")),
            "[1,2,1] 0 1");
}

}  // namespace
}  // namespace weldnn
