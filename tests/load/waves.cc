#include "tests/load/waves.h"

#include <chrono>
#include <cstdlib>
#include <iostream>
#include <thread>
#include <vector>

#include "absl/strings/numbers.h"
#include "gtest/gtest.h"
#include "tests/load/footprint.h"

namespace weldnn::test {

void PlayWaves(const std::function<void(uint32_t seed, int rounds)>& play,
               const std::function<std::string()>& settle) {
  constexpr int kThreads = 8;
  // Enough for each client to get a graph in each way.
  constexpr int kRoundsInTest = 5;
  constexpr int kRoundsInCampaign = 20;
  int seconds = 0;
  if (const char* text = std::getenv("WELDNN_LOAD_SECONDS"))
    ASSERT_TRUE(absl::SimpleAtoi(text, &seconds)) << text;
  const int rounds = seconds > 0 ? kRoundsInCampaign : kRoundsInTest;
  const auto start = std::chrono::steady_clock::now();
  std::chrono::seconds elapsed(0);
  uint32_t seed = 0;
  do {
    std::vector<std::jthread> threads(kThreads);
    for (std::jthread& thread : threads)
      thread = std::jthread(play, seed++, rounds);
    threads.clear();
    elapsed = std::chrono::floor<std::chrono::seconds>(
        std::chrono::steady_clock::now() - start);
    std::cout << elapsed.count() << " s: " << settle() << "; " << Footprint()
              << '\n'
              << std::flush;
  } while (elapsed.count() < seconds && !testing::Test::HasFailure());
}

}  // namespace weldnn::test
