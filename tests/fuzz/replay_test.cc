// Keeps a target working between campaigns, on the seeds that $SEEDS lists.

#include <cstdlib>
#include <string>
#include <string_view>

#include "absl/strings/str_split.h"
#include "base/file.h"
#include "gtest/gtest.h"
#include "tests/fuzz/target.h"

namespace weldnn::fuzz {
namespace {

TEST(Target, TakesItsSeedsAndSomeOfTheirNeighbours) {
  constexpr size_t kBytesChanged = 3000;
  for (const std::string_view path :
       absl::StrSplit(absl::NullSafeStringView(std::getenv("SEEDS")), ' ')) {
    SCOPED_TRACE(path);
    const std::string seed(AsText(MapFile(path).value()));
    ASSERT_EQ(Read(seed), absl::OkStatus());
    int taken = 0;
    int refused = 0;
    for (size_t i = 0; i < seed.size() && i < kBytesChanged; ++i) {
      std::string changed = seed;
      changed[i] ^= 1;
      ++(Read(changed).ok() ? taken : refused);
    }
    // Otherwise the fuzzer would stay on one side of the reader's checks.
    EXPECT_GT(taken, 20);
    EXPECT_GT(refused, 20);
  }
}

}  // namespace
}  // namespace weldnn::fuzz
