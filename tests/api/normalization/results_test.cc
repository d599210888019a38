// What descriptors compute: at any shape, in place, and by other means.

#include <bit>
#include <cmath>
#include <string>
#include <vector>

#include "tests/api/normalization/harness.h"

namespace weldnn::test {
namespace {

using enum PropagationKind;

// Every rank and both layouts; sets of one element; sizes with tails, with rows
// left over from chunks, and large enough for threads.
std::vector<Problem> Shapes() {
  return {{{13}, 0},
          {{1, 70}},
          {{67, 19}},
          {{1009, 67}},
          {{3, 11, 2051}},
          {{9, 33, 7, 7}},
          {{4, 14, 14, 72}, 3},
          {{2, 6, 3, 5, 7}},
          {{2, 3, 5, 7, 6}, 4},
          {{3, 2, 90001}},
          {{5, 12}, 1, 3},
          {{5, 12}, 1, 12},
          {{2, 331, 90}, 2, 9},
          {{3, 30, 33, 19}, 1, 6},
          {{2, 7, 6, 9}, 2, 2},
          {{2, 4, 3, 5, 7}, 1, 4},
          {{2, 3, 5, 7, 20}, 4, 1}};
}

NormalizationFlags MostFlags(const Problem& problem) {
  return problem.groups > 0 ? kWeights : kWeightsAndRelu;
}

// Forward and backward give the reference's results, and the same bits in
// place.
void CheckBothWays(const Problem& problem, const NormalizationFlags& flags) {
  SCOPED_TRACE(ToString(problem));
  const Trained trained(problem, flags);
  const auto check = [&](PropagationKind kind, const Normalization& norm) {
    const NamedTensors apart = Execute(norm, trained.data);
    EXPECT_TRUE(AreClose(apart, Expected(problem, kind, flags, trained.data)));
    if (problem.size > 0) return;
    for (const auto& [name, tensor] :
         Execute(norm, trained.data, {.in_place = true})) {
      EXPECT_TRUE(SameBits(tensor, apart.at(name))) << name << " in place";
    }
  };
  check(kForwardTraining, trained.forward);
  check(kBackward, Create(problem, kBackward, flags, &trained.forward).value());
}

TEST(Results, AreRightApartAndInPlace) {
  for (const Problem& problem : Shapes()) {
    CheckBothWays(problem, MostFlags(problem));
  }
}

TEST(Results, SoTheyAreWithGlobalStatistics) {
  for (const Problem& problem : Shapes())
    CheckBothWays(problem, kGlobalWeights);
}

TEST(Results, SoTheyAreInFloat16) {
  for (Problem problem :
       std::vector<Problem>{{{9, 33, 7, 7}},
                            {{4, 14, 14, 72}, 3},
                            {{3, 30, 33, 19}, 1, 6},
                            {{2, 331, 90}, 2, 9},
                            {.shape = {2, 11, 37}, .size = 5},
                            {.shape = {2, 37, 11}, .axis = 2, .size = 5}}) {
    problem.type = DataType::kFloat16;
    CheckBothWays(problem,
                  problem.size > 0 ? NormalizationFlags() : MostFlags(problem));
  }
}

TEST(Results, WeightsThenDataIsBackward) {
  for (const Problem& problem :
       std::vector<Problem>{{{9, 33, 7, 7}}, {{1009, 67}}}) {
    Trained trained(problem, kWeightsAndRelu);
    const auto run = [&](PropagationKind kind, const Binding& binding = {}) {
      return Execute(
          Create(problem, kind, kWeightsAndRelu, &trained.forward).value(),
          trained.data, binding);
    };
    const NamedTensors together = run(kBackward);
    NamedTensors in_turn = run(kBackwardWeights);
    for (const auto& [name, sum] : in_turn) trained.data[name] = Clone(sum);
    in_turn.merge(run(kBackwardData, {.optional = {"diff_scale", "diff_shift"},
                                      .in_place = true}));
    EXPECT_EQ(in_turn.size(), 3);
    EXPECT_TRUE(AreClose(in_turn, together));
    for (const std::string name : {"diff_scale", "diff_shift"}) {
      EXPECT_TRUE(SameBits(trained.data[name], in_turn[name])) << "was written";
    }
  }
}

// The gradients are those of the loss Σ dst·diff_dst.
void CheckFiniteDifferences(const Problem& problem,
                            const NormalizationFlags& flags) {
  constexpr double kStep = 1.0 / 128;
  SCOPED_TRACE(ToString(problem));
  const Trained trained(problem, flags);
  const Tensor& diff_dst = trained.data.at("diff_dst");
  const NamedTensors gradients =
      Execute(Create(problem, kBackward, flags, &trained.forward).value(),
              trained.data);
  for (const auto& [name, gradient] : gradients) {
    const std::string input = name.substr(std::string_view("diff_").size());
    int64_t checked = 0;
    for (int64_t i = 0; i < gradient.type.element_count(); ++i) {
      const auto moved = [&](double step) {
        NamedTensors data = trained.data;
        Tensor& tensor = data[input] = Clone(trained.data.at(input));
        tensor.Set(i, tensor.Get(i).As<double>() + step);
        return Execute(trained.forward, data);
      };
      const NamedTensors up = moved(kStep);
      const NamedTensors down = moved(-kStep);
      // Where a relu switches, the loss has no slope to compare with.
      if (flags.fuse_norm_relu &&
          !SameBits(up.at("workspace"), down.at("workspace"))) {
        continue;
      }
      double rise = 0;
      for (int64_t j = 0; j < diff_dst.type.element_count(); ++j) {
        rise +=
            diff_dst.Get(j).As<double>() * (up.at("dst").Get(j).As<double>() -
                                            down.at("dst").Get(j).As<double>());
      }
      EXPECT_NEAR(gradient.Get(i).As<double>(), rise / (2 * kStep), 2e-3)
          << name << "[" << i << "]";
      ++checked;
    }
    EXPECT_GT(2 * checked, gradient.type.element_count()) << name;
  }
}

TEST(Gradients, MatchFiniteDifferences) {
  for (const int64_t axis : {1, 2}) {
    const Shape shape = {2, 6, 6};
    CheckFiniteDifferences({shape, axis}, kWeightsAndRelu);
    for (const NormalizationFlags& flags : {kWeights, kGlobalWeights}) {
      CheckFiniteDifferences({shape, axis}, flags);
      CheckFiniteDifferences({shape, axis, 2}, flags);
    }
    for (const ResponseRegion region :
         {ResponseRegion::kAcross, ResponseRegion::kWithin}) {
      CheckFiniteDifferences({shape, axis, 0, 2 + axis, region}, {});
    }
  }
}

// With these statistics and no weights, dst is relu(src) and diff_src is the
// masked diff_dst.
TEST(Workspace, HasOneBitForEachElement) {
  const NormalizationFlags flags = {.use_global_stats = true,
                                    .fuse_norm_relu = true};
  const std::vector<double> values = {1, 0, -0.0, -1, NAN, 1e-30, INFINITY};
  for (const int64_t count : {1, 7, 8, 9, 64, 1003}) {
    SCOPED_TRACE(count);
    const Problem problem = {{count, 1}};
    NamedTensors data = Seeded(problem);
    data["mean"].Set(0, 0);
    data["variance"].Set(0, 0.875);
    const auto passes = [&](int64_t i) { return !(values[i % 7] <= 0); };
    int64_t passing = 0;
    for (int64_t i = 0; i < count; ++i) {
      data["src"].Set(i, values[i % 7]);
      data["diff_dst"].Set(i, passes(i) ? i + 1.0 : INFINITY);
      passing += passes(i) ? 1 : 0;
    }
    const Normalization forward =
        Create(problem, kForwardTraining, flags).value();
    const Normalization backward =
        Create(problem, kBackwardData, flags, &forward).value();
    EXPECT_EQ(forward.workspace_bytes(), (count + 7) / 8);
    EXPECT_EQ(backward.workspace_bytes(), forward.workspace_bytes());

    const Tensor& bits = data["workspace"] =
        Execute(forward, data).at("workspace");
    int64_t set = 0;
    for (int64_t i = 0; i < bits.data.size(); ++i) {
      set += std::popcount(bits.Get(i).As<uint64_t>());
    }
    EXPECT_EQ(set, passing);
    const Tensor diff_src = Execute(backward, data).at("diff_src");
    for (int64_t i = 0; i < count; ++i) {
      EXPECT_EQ(diff_src.Get(i).As<double>(), passes(i) ? i + 1 : 0) << i;
    }
  }
}

TEST(Workspace, IsWhatLocalResponseBackwardReads) {
  const Problem problem = {.shape = {2, 7, 9}, .size = 5};
  Trained trained(problem);
  const Normalization backward =
      Create(problem, kBackward, {}, &trained.forward).value();
  const NamedTensors expected = Expected(problem, kBackward, {}, trained.data);
  EXPECT_TRUE(AreClose(Execute(backward, trained.data), expected));
  trained.data["workspace"].Set(0, 100);
  EXPECT_FALSE(AreClose(Execute(backward, trained.data), expected));
}

}  // namespace
}  // namespace weldnn::test
