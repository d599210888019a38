#include "tests/graph/prune.h"

#include <vector>

#include "gmock/gmock.h"
#include "graph/printer.h"
#include "gtest/gtest.h"
#include "weldnn/builder.h"

namespace weldnn {
namespace {

// A small network, with or without parts that its output does not need.
Graph Network(bool with_dead_ends) {
  const TensorType type = {DataType::kFloat32, {2, 2}};
  GraphBuilder b;
  if (with_dead_ends) b.Relu(b.Input("unused", type));
  const Operand x = b.Input("x", type);
  if (with_dead_ends) b.Add(x, b.Constant(type, {1, 2, 3, 4}));
  const std::vector<Operand> halves = b.Split(b.Gemm(x, x), 2);
  if (with_dead_ends) b.Exp(halves[0]);
  return b.Build({{"y", halves[1]}}).value();
}

TEST(Prune, LeavesWhatTheOutputsNeed) {
  const Graph pruned = Prune(Network(true));
  const Graph expected = Network(false);
  EXPECT_EQ(ToString(pruned), ToString(expected));
  EXPECT_EQ(pruned.values.size(), expected.values.size());
  EXPECT_THAT(pruned.inputs,
              testing::ElementsAre(testing::Field(&NamedValue::name, "x")));
}

}  // namespace
}  // namespace weldnn
