// Eight threads at once: on graphs and contexts, and on sessions.

#include <memory>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "tests/load/callers.h"
#include "tests/load/client.h"
#include "tests/load/generation.h"
#include "tests/load/waves.h"

namespace weldnn::test {
namespace {

// Between two waves nothing of WeldNN's is alive.
TEST(Load, GraphsAreBuiltRunAndDestroyed) {
  Tally tally;
  const auto start = [&] {
    return std::make_unique<Commons>(testing::TempDir(), tally);
  };
  std::unique_ptr<Commons> commons = start();
  PlayWaves(
      [&](uint32_t seed, int rounds) {
        Client client(*commons, seed);
        for (int round = 0; round < rounds; ++round) client.PlayRound();
      },
      [&] {
        commons = start();
        return absl::StrCat(tally.graphs.load(), " graphs, ",
                            tally.results.load(), " results, ",
                            tally.cancelled.load(), " cancelled, ",
                            tally.lost.load(), " lost");
      });
  EXPECT_GT(tally.results, 0);
}

// These outlive the waves, as a server's do.
TEST(Load, SessionsAreCalledWhileOthersGenerate) {
  constexpr int kCallsInRound = 20;
  const Context context = Context::Create({.threads = 3}).value();
  Callers callers(context);
  Generation generation(context);
  PlayWaves(
      [&](uint32_t seed, int rounds) {
        Dice dice(seed);
        for (int i = 0; i < rounds * kCallsInRound; ++i) {
          if (seed % 8 < 5) callers.Call(dice);
          if (seed % 8 > 3) generation.Step(dice);
        }
      },
      [&] {
        generation.DropCaches();
        return absl::StrCat(callers.results(), " results, ", callers.stopped(),
                            " stopped, ", generation.steps(), " steps, ",
                            generation.steps_in_place(), " of them in place");
      });
  EXPECT_GT(callers.results(), 0);
  EXPECT_GT(generation.steps_in_place(), 0);
  EXPECT_LT(generation.steps_in_place(), generation.steps());
}

}  // namespace
}  // namespace weldnn::test
