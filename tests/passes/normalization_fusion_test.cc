// How often the normalizations pass over memory, and what joins their kernels.

#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "api/driver/driver.h"
#include "gmock/gmock.h"
#include "tests/differential/network.h"

namespace weldnn::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::Not;

constexpr int64_t kChannels = 48;

class Passes : public testing::Test, protected Network {
 protected:
  // The operators of each step that reads or writes as much as an image.
  std::vector<std::string> Of(const std::vector<Operand>& outputs) {
    const Program program = CompileProgram(Finish(outputs), {}).value();
    std::vector<std::string> passes;
    for (const Step& step : program.steps) {
      if (step.summary.bytes >= TypeOf(outputs[0]).byte_size()) {
        passes.push_back(absl::StrJoin(step.summary.operators, " "));
      }
    }
    return passes;
  }

  Operand Image(int64_t axis, DataType type = DataType::kFloat32) {
    Shape shape = {4, 20, 20};
    shape.insert(shape.begin() + axis, kChannels);
    return In(shape, type);
  }

  std::vector<Operand> BatchForward(Operand x, int64_t axis) {
    const DataType type = TypeOf(x).data_type;
    std::vector<Operand> results = BatchNormalizationTraining(
        x, {In({kChannels}, type), In({kChannels}, type), axis});
    results[0] = Relu(results[0]);
    return results;
  }

  Operand Masked(int64_t axis) {
    return ReluBackward(Image(axis), Image(axis));
  }

  std::vector<Operand> BatchBackward(int64_t axis) {
    return BatchNormalizationBackward(Masked(axis), Image(axis),
                                      In({kChannels}), In({kChannels}),
                                      {.scale = In({kChannels}), .axis = axis});
  }

  Operand GroupForward(int64_t axis) {
    return Relu(GroupNormalization(Image(axis), 4,
                                   {.scale = In({kChannels}), .axis = axis}));
  }
};

TEST_F(Passes, OneWithChannelsFirst) {
  EXPECT_THAT(Of(BatchForward(Image(1), 1)),
              ElementsAre("batchNormalizationTraining relu"));
  EXPECT_THAT(Of({GroupForward(1)}), ElementsAre("groupNormalization relu"));
  EXPECT_THAT(Of(BatchBackward(1)),
              ElementsAre("reluBackward batchNormalizationBackward"));
}

TEST_F(Passes, TwoWithChannelsLast) {
  for (const DataType type : {DataType::kFloat32, DataType::kFloat16}) {
    EXPECT_THAT(Of(BatchForward(Image(3, type), 3)),
                ElementsAre("batchNormalizationTraining",
                            "batchNormalizationTraining relu"));
  }
  EXPECT_THAT(Of({GroupForward(3)}),
              ElementsAre("groupNormalization", "groupNormalization relu"));
  const std::string both = "reluBackward batchNormalizationBackward";
  EXPECT_THAT(Of(BatchBackward(3)), ElementsAre(both, both));
}

TEST_F(Passes, TwoForGroupGradients) {
  const std::string both = "reluBackward groupNormalizationBackward";
  for (const int64_t axis : {1, 3}) {
    EXPECT_THAT(Of(GroupNormalizationBackward(
                    Masked(axis), Image(axis), In({4, 4}), In({4, 4}), 4,
                    {.scale = In({kChannels}), .axis = axis})),
                ElementsAre(both, both));
  }
}

TEST_F(Passes, LocalResponseTakesItsRelu) {
  for (const int64_t axis : {1, 3}) {
    EXPECT_THAT(
        Of({Relu(LocalResponseNormalization(Image(axis), 5, {.axis = axis}))}),
        ElementsAre("localResponseNormalization relu"));
    EXPECT_THAT(Of({LocalResponseNormalizationBackward(
                    Masked(axis), Image(axis), 5, {.axis = axis})}),
                Not(Contains("reluBackward")));
  }
}

}  // namespace
}  // namespace weldnn::test
