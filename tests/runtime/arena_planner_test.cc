#include "runtime/arena_planner.h"

#include <algorithm>
#include <random>
#include <vector>

#include "base/arithmetic.h"
#include "gtest/gtest.h"

namespace weldnn {
namespace {

void ExpectSound(const std::vector<Lifetime>& tensors, const ArenaPlan& plan) {
  int64_t faults = 0;
  for (size_t i = 0; i < tensors.size(); ++i) {
    const int64_t end = plan.offsets[i] + tensors[i].bytes;
    faults +=
        plan.offsets[i] < 0 || plan.offsets[i] % 64 != 0 || end > plan.bytes;
    for (size_t j = 0; j < i; ++j) {
      faults += tensors[i].first_step <= tensors[j].last_step &&
                tensors[j].first_step <= tensors[i].last_step &&
                plan.offsets[i] < plan.offsets[j] + tensors[j].bytes &&
                plan.offsets[j] < end;
    }
  }
  EXPECT_EQ(faults, 0);
}

// Plans, and checks that the plan is sound.
ArenaPlan Plan(const std::vector<Lifetime>& tensors) {
  ArenaPlan plan = PlanArena(tensors);
  EXPECT_EQ(plan.offsets.size(), tensors.size());
  EXPECT_GE(plan.bytes, plan.live_bytes);
  ExpectSound(tensors, plan);
  return plan;
}

double Waste(const std::vector<Lifetime>& tensors) {
  const ArenaPlan plan = Plan(tensors);
  return static_cast<double>(plan.bytes) / static_cast<double>(plan.live_bytes);
}

// The lifetimes of a network's tensors, one step to a tensor.
struct Network {
  int Step(int side, int channels, const std::vector<int>& reads = {}) {
    const int step = static_cast<int>(tensors.size());
    for (int read : reads) tensors[read].last_step = step;
    tensors.push_back({int64_t{4} * side * side * channels, step, step});
    return step;
  }
  int Stem() { return Step(56, 64, {Step(112, 64, {Step(224, 3)})}); }

  std::vector<Lifetime> tensors;
};

TEST(PlanArena, NothingNeedsNoBytes) { EXPECT_EQ(Plan({}).bytes, 0); }

TEST(PlanArena, ReusesMemoryOnlyAfterTheLastStep) {
  EXPECT_EQ(Plan({{100, 0, 1}, {100, 1, 2}}).bytes, 256);
  EXPECT_EQ(Plan({{100, 0, 1}, {100, 2, 3}}).bytes, 128);
  EXPECT_EQ(Plan({{1, 0, 2}, {128, 1, 1}, {64, 2, 3}}).live_bytes, 192);
}

TEST(PlanArena, ResNet50IsTight) {
  Network net;
  int x = net.Stem();
  int side = 56;
  int width = 64;
  for (int blocks : {3, 4, 6, 3}) {
    for (int block = 0; block < blocks; ++block) {
      const int reduced = net.Step(side, width, {x});
      if (block == 0 && width > 64) side /= 2;
      const int y = net.Step(side, width, {reduced});
      if (block == 0) x = net.Step(side, 4 * width, {x});
      x = net.Step(side, 4 * width, {y, x});
    }
    width *= 2;
  }
  EXPECT_LE(Waste(net.tensors), 1.05);
}

// With the concatenations made anew for each layer, or grown from the last.
TEST(PlanArena, DenseNet121IsTight) {
  for (bool keeps_parts : {false, true}) {
    Network net;
    int x = net.Stem();
    int side = 56;
    int channels = 64;
    for (int layers : {6, 12, 24, 16}) {
      std::vector<int> parts = {x};
      for (int layer = 0; layer < layers; ++layer) {
        const int normalized = net.Step(side, channels, {x});
        const int y = net.Step(side, 32, {net.Step(side, 128, {normalized})});
        parts.push_back(y);
        channels += 32;
        x = net.Step(side, channels, keeps_parts ? parts : std::vector{x, y});
      }
      channels /= 2;
      x = net.Step(side / 2, channels, {net.Step(side, channels, {x})});
      side /= 2;
    }
    EXPECT_LE(Waste(net.tensors), 1.05);
  }
}

std::vector<Lifetime> RandomLifetimes(int count, int longest, int seed) {
  std::mt19937 random(seed);
  std::vector<Lifetime> tensors(count);
  for (int i = 0; i < count; ++i) {
    tensors[i] = {static_cast<int64_t>(1 + random() % 100'000), i,
                  i + static_cast<int>(random() % longest)};
  }
  return tensors;
}

TEST(PlanArena, RandomLifetimesAreSoundAndFairlyTight) {
  for (int seed = 0; seed < 50; ++seed) {
    EXPECT_LE(Waste(RandomLifetimes(150, 2 + seed, seed)), 1.15) << seed;
  }
}

TEST(PlanArena, CopesWithTwentyThousandTensors) {
  EXPECT_LE(Waste(RandomLifetimes(20'000, 8, 1)), 1.15);
  EXPECT_LE(Waste(RandomLifetimes(20'000, 20'000, 2)), 1.15);
}

ArenaPlan Place(const std::vector<Lifetime>& tensors,
                const std::vector<Stacking>& stack) {
  ArenaPlan plan = {.offsets = std::vector<int64_t>(tensors.size())};
  const auto end = [&](int i) {
    return plan.offsets[i] + RoundUp(tensors[i].bytes, 64);
  };
  for (const auto& [i, supports] : stack) {
    for (const int support : supports)
      plan.offsets[i] = std::max(plan.offsets[i], end(support));
    plan.bytes = std::max(plan.bytes, end(i));
  }
  return plan;
}

TEST(Stack, IsThePlanAtItsSizesAndSoundAtAllOthers) {
  for (int seed = 0; seed < 20; ++seed) {
    std::vector<Lifetime> tensors = RandomLifetimes(80, 2 + 3 * seed, seed);
    const ArenaPlan plan = PlanArena(tensors);
    const std::vector<Stacking> stack = Stack(tensors, plan);
    EXPECT_EQ(Place(tensors, stack).offsets, plan.offsets);
    size_t supports = 0;
    for (const Stacking& one : stack) supports += one.supports.size();
    EXPECT_LE(supports, 3 * tensors.size());

    std::mt19937 random(seed);
    for (Lifetime& tensor : tensors) tensor.bytes = 1 << random() % 24;
    ExpectSound(tensors, Place(tensors, stack));
  }
}

}  // namespace
}  // namespace weldnn
