// Keeps a target working between campaigns, if it needs no seeds.

#include <random>
#include <string>

#include "gtest/gtest.h"
#include "tests/fuzz/target.h"

namespace weldnn::fuzz {
namespace {

TEST(Target, TakesSomeNoise) {
  constexpr int kTries = 2000;
  int taken = 0;
  for (int seed = 0; seed < kTries; ++seed) {
    std::mt19937 random(seed);
    std::string bytes(seed % 100, 0);
    for (char& byte : bytes) byte = static_cast<char>(random());
    taken += Read(bytes).ok() ? 1 : 0;
  }
  // Otherwise the fuzzer would stay on one side of the checks.
  EXPECT_GT(taken, kTries / 20);
  EXPECT_LT(taken, kTries - kTries / 20);
}

}  // namespace
}  // namespace weldnn::fuzz
