// Sessions in a program that has only the runtime library.

#include <cstdlib>
#include <fstream>
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "weldnn/runtime.h"
#include "weldnn/weldnn_c.h"

namespace weldnn {
namespace {

using testing::Each;
using testing::HasSubstr;

class RuntimeLibrary : public testing::Test {
 protected:
  static std::string Path(const char* name) {
    return testing::TempDir() + "/" + name;
  }

  static void SetUpTestSuite() {
    std::ofstream(Path("sums.json")) << R"({
      "version": 1,
      "inputs": {"x": {"dataType": "float32", "shape": ["rows", "columns"]}},
      "nodes": [{"op": "reduceSum", "args": {"input": "x", "axes": [1]}, "outputs": ["y"]}],
      "outputs": ["y"]
    })";
    const char* program = std::getenv("WELDNN");
    ASSERT_NE(program, nullptr);
    const std::string command =
        absl::StrCat(program, " compile --no-cache '", Path("sums.json"),
                     "' -o '", Path("sums.weld"), "'");
    // NOLINTNEXTLINE(bugprone-command-processor,cert-env33-c)
    ASSERT_EQ(std::system(command.c_str()), 0);
  }
};

TEST_F(RuntimeLibrary, RunsOneFileAtAnySize) {
  const Context context = Context::Create().value();
  const Session session = Session::Open(context, Path("sums.weld")).value();
  EXPECT_EQ(session.signature().outputs.at(0).shape->at(0).name, "rows");
  for (const int64_t rows : {1, 2, 67}) {
    for (const int64_t columns : {1, 7, 128, 1001}) {
      const std::vector<float> x(rows * columns, 2);
      const Shape shape = {rows, columns};
      const InputView view = {"x", DataType::kFloat32, shape, x.data(),
                              4 * std::ssize(x)};
      const Tensor y = session.RunOnViews({view}).value().at(0);
      ASSERT_EQ(y.type.shape, Shape{rows});
      EXPECT_THAT(
          absl::MakeSpan(reinterpret_cast<const float*>(y.data.data()), rows),
          Each(2 * columns));
    }
  }
  EXPECT_THAT(Session::Open(context, Path("sums.json")).status().message(),
              HasSubstr("has no compiler"));
}

TEST_F(RuntimeLibrary, DoesSoInC) {
  weldnn_context* context = nullptr;
  weldnn_session* session = nullptr;
  ASSERT_EQ(weldnn_context_create(nullptr, &context), WELDNN_OK);
  ASSERT_EQ(weldnn_session_open(context, Path("sums.weld").c_str(), nullptr,
                                &session),
            WELDNN_OK);
  const float x[] = {1, 2, 3, 4};
  int64_t shape[] = {2, 2};
  weldnn_value input = {"x", {WELDNN_FLOAT32, 2, shape}, x, sizeof(x)};
  weldnn_results* results = nullptr;
  ASSERT_EQ(weldnn_session_run(session, &input, 1, nullptr, 0, &results),
            WELDNN_OK);
  const weldnn_value& y = weldnn_results_values(results).items[0];
  EXPECT_THAT(
      absl::MakeSpan(static_cast<const float*>(y.data), y.type.shape[0]),
      testing::ElementsAre(3, 7));
  weldnn_results_destroy(results);

  shape[1] = 0;
  input.bytes = 0;
  EXPECT_EQ(weldnn_session_run(session, &input, 1, nullptr, 0, &results),
            WELDNN_INVALID_ARGUMENT);
  EXPECT_THAT(weldnn_last_error(), HasSubstr("(columns) of input \"x\" is 0"));
  weldnn_session_destroy(session);
  weldnn_context_destroy(context);
}

}  // namespace
}  // namespace weldnn
