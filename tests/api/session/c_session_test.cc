// Sessions through the C ABI.

#include <set>

#include "gmock/gmock.h"
#include "tests/api/session/support.h"
#include "weldnn/weldnn_c.h"

namespace weldnn {
namespace {

using testing::ElementsAre;

TEST(CSession, DescribesItselfAndRuns) {
  const std::string model = Model(Negate());
  weldnn_context* context = nullptr;
  weldnn_session* session = nullptr;
  ASSERT_EQ(weldnn_context_create(nullptr, &context), WELDNN_OK);
  EXPECT_EQ(weldnn_session_open(context, "absent.onnx", nullptr, &session),
            WELDNN_NOT_FOUND);
  ASSERT_EQ(weldnn_session_from_onnx(context, model.data(), model.size(),
                                     nullptr, &session),
            WELDNN_OK);
  weldnn_context_destroy(context);

  const weldnn_declared_port& port = weldnn_session_inputs(session).items[0];
  ASSERT_EQ(port.rank, 2);
  EXPECT_STREQ(port.shape[0].name, "n");
  EXPECT_EQ(port.shape[0].size, WELDNN_UNDECLARED);
  EXPECT_EQ(port.shape[1].size, 2);
  EXPECT_EQ(weldnn_session_outputs(session).items[0].rank, WELDNN_UNDECLARED);
  const weldnn_metadata& metadata = *weldnn_session_metadata(session);
  EXPECT_STREQ(metadata.producer_name, "tests");
  EXPECT_STREQ(metadata.graph_name, "g");
  EXPECT_STREQ(metadata.custom[0].value, "v");

  const int64_t shape[] = {1, 2};
  const float x[] = {3, 4};
  const weldnn_value input = {"x", {WELDNN_FLOAT32, 2, shape}, x, sizeof(x)};
  weldnn_results* results = nullptr;
  const char* absent = "z";
  EXPECT_EQ(weldnn_session_run(session, &input, 1, &absent, 1, &results),
            WELDNN_INVALID_ARGUMENT);
  ASSERT_EQ(weldnn_session_run(session, &input, 1, nullptr, 0, &results),
            WELDNN_OK)
      << weldnn_last_error();
  weldnn_session_destroy(session);
  const weldnn_value& y = weldnn_results_values(results).items[0];
  EXPECT_STREQ(y.name, "y");
  EXPECT_THAT(absl::MakeSpan(y.type.shape, y.type.rank), ElementsAre(1, 2));
  EXPECT_THAT(absl::MakeSpan(static_cast<const float*>(y.data), 2),
              ElementsAre(-3, -4));
  weldnn_results_destroy(results);
}

TEST(CSession, GrowsCaches) {
  weldnn_context* context = nullptr;
  ASSERT_EQ(weldnn_context_create(nullptr, &context), WELDNN_OK);
  const std::string model = Model(Append());
  const weldnn_session_options options = {.size = sizeof(options),
                                          .grows_caches = 1};
  weldnn_session* session = nullptr;
  ASSERT_EQ(weldnn_session_from_onnx(context, model.data(), model.size(),
                                     &options, &session),
            WELDNN_OK);
  const int64_t shape[] = {2, 1, 1};
  const float x[] = {3, 4};
  weldnn_value inputs[] = {{"past", {WELDNN_FLOAT32, 3, shape}, x, sizeof(x)},
                           {"new", {WELDNN_FLOAT32, 3, shape}, x, sizeof(x)}};
  weldnn_results* results[2] = {};
  std::set<const void*> addresses;
  for (weldnn_results*& each : results) {
    ASSERT_EQ(weldnn_session_run(session, inputs, 2, nullptr, 0, &each),
              WELDNN_OK);
    inputs[0] = weldnn_results_values(each).items[0];
    inputs[0].name = "past";
    addresses.insert(inputs[0].data);
  }
  EXPECT_EQ(addresses.size(), 1);
  const auto* second = static_cast<const float*>(inputs[0].data) +
                       inputs[0].bytes / sizeof(float) / 2;
  EXPECT_THAT(absl::MakeSpan(second, 3), ElementsAre(4, 4, 4));
  for (weldnn_results* each : results) weldnn_results_destroy(each);
  weldnn_session_destroy(session);
  weldnn_context_destroy(context);
}

}  // namespace
}  // namespace weldnn
