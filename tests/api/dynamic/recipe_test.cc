// Which calls the graph for one call serves too, and so need no compiling.
// tests/web/dynamic.test.mjs checks the results.

#include "api/dynamic/recipe.h"

#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "api/driver/input_sizes.h"
#include "api/dynamic/recorder.h"
#include "graph/sizes.h"
#include "gtest/gtest.h"

namespace weldnn::dynamic {
namespace {

using Lengths = std::vector<int64_t>;

const Lengths kAll = {1, 2, 31, 32, 33, 1000};

class RecipeTest : public testing::Test {
 protected:
  OperandId Do(std::string_view method,
               std::vector<std::optional<OperandId>> operands,
               Attributes attributes = {}) {
    return recorder_
        .Apply({FindMethod(method).value(), std::move(operands),
                std::move(attributes)})
        .value()[0];
  }
  OperandId List(DataType type, const std::vector<double>& items) {
    Tensor list = Tensor::Zeros({type, {std::ssize(items)}}).value();
    for (int64_t i = 0; i < std::ssize(items); ++i) list.Set(i, items[i]);
    return recorder_.Constant(list).value();
  }
  OperandId Cast(OperandId x, const char* type) {
    return Do("cast", {x}, {{"dataType", type}});
  }
  OperandId Length(const char* type) { return Cast(Do("shape", {x_}), type); }
  OperandId Padded(OperandId by) {
    return Do("padDynamic", {x_, List(DataType::kUint32, {0}), by});
  }

  // Those of kAll that the graph for a length of 20 serves.
  Lengths Served(OperandId y) {
    const Recipe recipe = recorder_.Finish({{"y", y}}).value();
    const Graph graph = Follow(recipe, Hinted(recipe.Inputs(), {{20}})).value();
    Lengths served = kAll;
    std::erase_if(served,
                  [&](int64_t n) { return !AtSizes(graph, {{"n", n}}).ok(); });
    return served;
  }

  Recorder recorder_{INT32_MAX};
  OperandId x_ = recorder_.Input("x", DataType::kFloat32, {"n"}).value();
};

TEST_F(RecipeTest, RemaindersAreFormulas) {
  const OperandId wrapped = Do("neg", {Length("uint32")});
  EXPECT_EQ(Served(Padded(
                Do("modulusFloor", {wrapped, List(DataType::kUint32, {32})}))),
            kAll);
  const OperandId negative = Do("neg", {Length("int32")});
  EXPECT_EQ(Served(Padded(
                Do("modulusFloor", {negative, List(DataType::kInt32, {32})}))),
            kAll);
}

TEST_F(RecipeTest, ScalesAndRangesAreFormulas) {
  const OperandId scaled =
      Do("mul", {Length("float32"), List(DataType::kFloat32, {1.5})});
  EXPECT_EQ(Served(Padded(Cast(Do("floor", {scaled}), "uint32"))), kAll);
  EXPECT_EQ(Served(Do("range", {List(DataType::kInt64, {0}), Length("int64"),
                                List(DataType::kInt64, {3})})),
            kAll);
}

TEST_F(RecipeTest, OnlyAComparisonThatMayGoEitherWayIsGuarded) {
  const OperandId n = Length("int64");
  const auto by = [&](const char* comparison, double other) {
    const OperandId holds =
        Do(comparison, {n, List(DataType::kInt64, {other})});
    return Padded(Do("where", {holds, List(DataType::kInt64, {1}), n}));
  };
  EXPECT_EQ(Served(by("equal", -1)), kAll);
  EXPECT_EQ(Served(by("lesser", 32)), (Lengths{1, 2, 31}));
  EXPECT_EQ(Served(Do("squeeze", {x_})), (Lengths{2, 31, 32, 33, 1000}));
}

TEST_F(RecipeTest, ARootFixesASizeOnlyIfItDecidesAShape) {
  const OperandId root = Do("sqrt", {Length("float32")});
  EXPECT_EQ(Served(Do("div", {x_, root})), kAll);
  EXPECT_EQ(Served(Padded(Cast(root, "uint32"))), Lengths());
}

}  // namespace
}  // namespace weldnn::dynamic
