// What ONNX leaves open in RNN, GRU and LSTM.

#include <string>

#include "gtest/gtest.h"
#include "tests/formats/onnx/models.h"

namespace weldnn {
namespace {

TEST(OnnxRecurrent, AnInfiniteInputSaturatesAnRnn) {
  EXPECT_EQ(Result(Input("x", "1,1,1") + Floats("w", "1,1,1", "1") +
                   Floats("far", "", "inf") + Call("z", "Mul", "x,far") +
                   Call("all,y", "RNN", "z,w,w")),
            "[1,1,1] 1");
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
