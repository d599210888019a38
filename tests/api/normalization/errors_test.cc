// What descriptors refuse, and how they say so.

#include <string>
#include <vector>

#include "base/status.h"
#include "gmock/gmock.h"
#include "tests/api/normalization/harness.h"
#include "tests/runtime/allocations.h"

namespace weldnn::test {
namespace {

using enum PropagationKind;
using testing::HasSubstr;
using Floats = std::vector<float>;

std::string Refusal(const Problem& problem, PropagationKind kind,
                    const NormalizationFlags& flags = {},
                    const Normalization* hint = nullptr) {
  return std::string(Create(problem, kind, flags, hint).status().message());
}

TEST(Create, NamesWhatIsNotOffered) {
  EXPECT_EQ(Refusal({{2, 4}}, kBackwardWeights),
            "batch normalization backward_weights: there are no weights, so "
            "use_scale or use_shift must be set");
  EXPECT_EQ(Refusal({{2, 4}, 1, 2}, kBackwardWeights, kWeights),
            "group normalization backward_weights: only batch normalization "
            "has this propagation kind");
  EXPECT_THAT(Refusal({{2, 4}, 1, 2}, kForwardTraining, kWeightsAndRelu),
              HasSubstr("fuse_norm_relu is set"));
  EXPECT_THAT(Refusal({{2, 4}}, static_cast<PropagationKind>(9)),
              HasSubstr("kind is 9"));
}

TEST(Create, NamesWhatIsWrongWithTheTensor) {
  for (const PropagationKind kind : {kForwardTraining, kBackward}) {
    EXPECT_THAT(Refusal({{2, 4}, 2}, kind, kWeights), HasSubstr("axis is 2"));
    EXPECT_THAT(Refusal({{2, 4}, -1}, kind, kWeights), HasSubstr("axis is -1"));
    EXPECT_THAT(Refusal({{2, 0}}, kind), HasSubstr("\"src\""));
    EXPECT_THAT(Refusal({{2, 4}, 1, 3}, kind), HasSubstr("groups is 3"));
    EXPECT_THAT(Refusal({{2, 4}, 0, 2}, kind), HasSubstr("axis is 0"));
    EXPECT_THAT(Refusal({.shape = {2, 4}, .axis = 0, .size = 3}, kind),
                HasSubstr("axis is 0"));
    EXPECT_THAT(Refusal({.shape = {2, 4}, .type = DataType::kInt32}, kind),
                HasSubstr("must be float32 or float16"));
  }
}

TEST(Create, ChecksTheHint) {
  const Problem problem = {{2, 4}};
  const auto refusal = [&](const absl::StatusOr<Normalization>& hint,
                           PropagationKind kind = kBackward) {
    return Refusal(problem, kind, kWeightsAndRelu, &hint.value());
  };
  const auto right = Create(problem, kForwardTraining, kWeightsAndRelu);
  EXPECT_EQ(refusal(right), "");
  EXPECT_THAT(refusal(right, kForwardTraining),
              HasSubstr("only backward kinds take one"));

  const std::string needed = "must be a forward_training that has it too";
  EXPECT_THAT(Refusal(problem, kBackward, kWeightsAndRelu), HasSubstr(needed));
  EXPECT_THAT(refusal(Create(problem, kForwardTraining, kWeights)),
              HasSubstr(needed));
  EXPECT_THAT(refusal(Create(problem, kForwardInference, kWeightsAndRelu)),
              HasSubstr(needed));
  EXPECT_THAT(refusal(Create({{3, 4}}, kForwardTraining, kWeightsAndRelu)),
              HasSubstr("another src"));
  EXPECT_THAT(refusal(Create(problem, kBackward)),
              HasSubstr("hint is batch normalization backward,"));
  EXPECT_THAT(refusal(Create({{2, 4}, 1, 2}, kForwardTraining)),
              HasSubstr("hint is group normalization"));
}

class Arguments : public testing::Test {
 protected:
  // The error of a run, which must have written nothing.
  std::string Error(const Normalization& norm,
                    const std::vector<InputBuffer>& inputs,
                    const std::vector<OutputBuffer>& outputs) {
    const Floats before = memory_;
    const absl::Status status = norm.Run(inputs, outputs);
    EXPECT_EQ(memory_, before);
    return std::string(status.message());
  }

  absl::Span<float> At(size_t first, size_t count) {
    return absl::MakeSpan(memory_).subspan(first, count);
  }
  absl::Span<float> Big(size_t number) { return At(32 * number, 32); }
  absl::Span<float> Small(size_t number) { return At(128 + 4 * number, 4); }

  static Problem Batch() { return {{8, 4}}; }

 private:
  Floats memory_ = Floats(256, 3);
};

TEST_F(Arguments, MustAllBeThereInTheirSizes) {
  const Normalization norm =
      Create(Batch(), kForwardTraining, {.fuse_norm_relu = true}).value();
  const auto error = [&](const std::vector<InputBuffer>& inputs,
                         std::vector<OutputBuffer> outputs) {
    outputs.insert(
        outputs.end(),
        {{"dst", Big(1)}, {"mean", Small(0)}, {"variance", Small(1)}});
    return Error(norm, inputs, outputs);
  };
  const OutputBuffer workspace = {"workspace", At(200, 1)};
  EXPECT_EQ(error({{"src", Big(0)}}, {}),
            "batch normalization forward_training: output \"workspace\" is "
            "missing; it is uint8[4]");
  EXPECT_THAT(error({{"src", Big(0)}}, {{"workspace", At(200, 2)}}),
              HasSubstr("\"workspace\" has 8 bytes"));
  EXPECT_THAT(error({}, {workspace}), HasSubstr("\"src\" is missing"));
  EXPECT_THAT(error({{"src", At(0, 31)}}, {workspace}),
              HasSubstr("\"src\" has 124 bytes"));
  EXPECT_THAT(error({{"src", Big(0)}, {"scale", Small(2)}}, {workspace}),
              HasSubstr("no input \"scale\""));
}

TEST_F(Arguments, AreCheckedEvenWhereTheyAreIgnored) {
  const Normalization norm =
      Create(Batch(), kBackwardData, {.use_shift = true}).value();
  const auto error = [&](const InputBuffer& optional) {
    return Error(norm,
                 {{"diff_dst", Big(0)},
                  {"src", Big(1)},
                  {"mean", Small(0)},
                  {"variance", Small(1)},
                  optional},
                 {{"diff_src", Big(2)}});
  };
  EXPECT_THAT(error({"shift", At(200, 5)}),
              HasSubstr("\"shift\" has 20 bytes"));
  EXPECT_THAT(error({"diff_scale", Small(2)}),
              HasSubstr("no input \"diff_scale\""));
}

TEST_F(Arguments, OverlapOnlyAsListed) {
  const Normalization forward = Create(Batch(), kForwardTraining).value();
  const auto forward_error = [&](absl::Span<float> dst,
                                 absl::Span<float> mean) {
    return Error(forward, {{"src", Big(0)}},
                 {{"dst", dst}, {"mean", mean}, {"variance", Small(1)}});
  };
  EXPECT_THAT(forward_error(At(1, 32), Small(0)),
              HasSubstr("output \"dst\" overlaps input \"src\""));
  EXPECT_THAT(forward_error(Big(1), At(0, 4)),
              HasSubstr("output \"mean\" overlaps input \"src\""));
  EXPECT_THAT(forward_error(Big(1), Small(1)),
              HasSubstr("output \"variance\" overlaps output \"mean\""));

  const Normalization backward = Create(Batch(), kBackward).value();
  for (const size_t diff_dst : {0, 1}) {
    EXPECT_THAT(Error(backward,
                      {{"diff_dst", Big(diff_dst)},
                       {"src", Big(1)},
                       {"mean", Small(0)},
                       {"variance", Small(1)}},
                      {{"diff_src", Big(1)}}),
                HasSubstr("output \"diff_src\" overlaps input \"src\""));
  }
}

TEST_F(Arguments, LocalResponseIsNeverInPlace) {
  const Problem problem = {.shape = {8, 4}, .size = 3};
  EXPECT_THAT(Error(Create(problem, kForwardInference).value(),
                    {{"src", Big(0)}}, {{"dst", Big(0)}}),
              HasSubstr("overlaps input \"src\""));
  EXPECT_THAT(
      Error(Create(problem, kBackward).value(),
            {{"diff_dst", Big(0)}, {"src", Big(1)}}, {{"diff_src", Big(0)}}),
      HasSubstr("overlaps input \"diff_dst\""));
}

TEST_F(Arguments, AreBoundWithoutAllocating) {
  const Normalization norm = Create(Batch(), kBackward, kGlobalWeights).value();
  const int64_t before = AllocationCount();
  ASSERT_TRUE(norm.Run({{"diff_dst", Big(0)},
                        {"src", Big(1)},
                        {"mean", Small(0)},
                        {"variance", Small(1)},
                        {"scale", Small(2)}},
                       {{"diff_src", Big(0)},
                        {"diff_scale", Small(3)},
                        {"diff_shift", Small(4)}})
                  .ok());
  EXPECT_EQ(AllocationCount(), before);
}

}  // namespace
}  // namespace weldnn::test
