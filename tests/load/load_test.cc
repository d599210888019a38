// Eight threads build, run and destroy graphs, on shared and separate contexts.
//
// With WELDNN_LOAD_SECONDS it goes on for that long. Between two waves nothing
// of WeldNN's is alive, so the footprint that it prints there must not grow.

#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <thread>
#include <vector>

#include "absl/strings/numbers.h"
#include "gtest/gtest.h"
#include "tests/load/client.h"
#include "tests/load/footprint.h"

namespace weldnn::test {
namespace {

constexpr int kClients = 8;
// Enough for each client to get a graph in each way.
constexpr int kRoundsInTest = 5;
constexpr int kRoundsInCampaign = 40;

void PlayWave(int wave, int rounds, Tally& tally) {
  Commons commons = {.folder = testing::TempDir(), .tally = tally};
  std::vector<std::jthread> threads;
  threads.reserve(kClients);
  for (int i = 0; i < kClients; ++i) {
    threads.emplace_back([&commons, rounds, seed = wave * kClients + i] {
      Client client(commons, seed);
      for (int round = 0; round < rounds; ++round) client.PlayRound();
    });
  }
}

TEST(Load, EveryResultIsRight) {
  int seconds = 0;
  if (const char* text = std::getenv("WELDNN_LOAD_SECONDS"))
    ASSERT_TRUE(absl::SimpleAtoi(text, &seconds)) << text;
  const auto start = std::chrono::steady_clock::now();
  Tally tally;
  std::chrono::seconds elapsed(0);
  int wave = 0;
  do {
    PlayWave(wave++, seconds > 0 ? kRoundsInCampaign : kRoundsInTest, tally);
    elapsed = std::chrono::floor<std::chrono::seconds>(
        std::chrono::steady_clock::now() - start);
    std::cout << elapsed.count() << " s: " << tally.graphs << " graphs, "
              << tally.results << " results, " << tally.cancelled
              << " cancelled, " << tally.lost << " lost; " << Footprint()
              << '\n'
              << std::flush;
  } while (elapsed.count() < seconds && !HasFailure());
  EXPECT_GT(tally.results, 0);
}

}  // namespace
}  // namespace weldnn::test
