// Files as earlier releases wrote them, which every later one must open. Never
// change or regenerate one: a new format version gets a folder of its own.
//
// v1/graph.weld is v1/graph.json, for x86-64-v2 and aarch64.

#include "gmock/gmock.h"
#include "weldnn/weldnn.h"

namespace weldnn {
namespace {

using testing::ElementsAre;

void ExpectVersion1Results(const absl::StatusOr<CompiledGraph>& model) {
  ASSERT_EQ(model.status(), absl::OkStatus());
  const std::vector<float> x = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
  std::vector<float> edges(2);
  std::vector<float> states(3);
  std::vector<int64_t> ids(3);
  ASSERT_EQ(model->Run({{"x", x}},
                       {{"edges", edges}, {"states", states}, {"ids", ids}}),
            absl::OkStatus());
  EXPECT_THAT(edges, ElementsAre(8, 8));
  EXPECT_THAT(states, testing::Pointwise(testing::FloatNear(1e-6),
                                         {-0.1148156, -0.0553802, -0.0256781}));
  EXPECT_THAT(ids, testing::Each((int64_t{1} << 53) + 4));
}

TEST(Version1, GraphJson) {
  const auto graph = ReadGraphJson("tests/compatibility/v1/graph.json");
  ASSERT_EQ(graph.status(), absl::OkStatus());
  ExpectVersion1Results(Context::Create()->Compile(*graph));
}

TEST(Version1, WeldFile) {
  ExpectVersion1Results(
      Context::Create()->Load("tests/compatibility/v1/graph.weld"));
}

}  // namespace
}  // namespace weldnn
