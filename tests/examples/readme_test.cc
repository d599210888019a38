// Runs the README's C++ example, which is compiled as it stands there.

#include <vector>

#include "absl/status/statusor.h"
#include "gmock/gmock.h"

absl::StatusOr<std::vector<float>> Features(const std::vector<float>& image);

namespace {

TEST(Readme, TheExampleRuns) {
  // The conv gives 7 and -2, and the norm halves what is above 1.
  const auto features = Features({0, 3, 2, 0, 4, 3});
  ASSERT_EQ(features.status(), absl::OkStatus());
  EXPECT_THAT(*features, testing::Pointwise(testing::FloatNear(1e-4), {3, 0}));
}

}  // namespace
