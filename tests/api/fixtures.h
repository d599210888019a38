// A small network, and files, for the tests of the public API.

#ifndef WELDNN_TESTS_API_FIXTURES_H_
#define WELDNN_TESTS_API_FIXTURES_H_

#include <filesystem>
#include <string>
#include <vector>

#include "base/file.h"
#include "gtest/gtest.h"
#include "weldnn/weldnn.h"

namespace weldnn::test {

using Floats = std::vector<float>;

inline Floats Ramp(int64_t count, float scale) {
  Floats values(count);
  for (int64_t i = 0; i < count; ++i) values[i] = scale * (i * 7 % 13 - 6);
  return values;
}

inline TensorType Image() { return {DataType::kFloat32, {1, 16, 12, 12}}; }

// From "x" to "y", both an Image().
inline Graph SmallNetwork(float scale = 0.01F) {
  GraphBuilder b;
  const Operand filter =
      b.Constant({DataType::kFloat32, {16, 16, 3, 3}}, Ramp(2304, scale));
  const Operand x = b.Input("x", Image());
  const Operand conv = b.Conv2d(x, filter, {.padding = {1, 1, 1, 1}});
  return b.Build({{"y", b.Softmax(b.Add(b.Tanh(conv), x), 1)}}).value();
}

inline Floats Infer(const CompiledGraph& model) {
  const Floats x = Ramp(Image().element_count(), 0.3F);
  Floats y(x.size());
  EXPECT_EQ(model.Run({{"x", x}}, {{"y", y}}), absl::OkStatus());
  return y;
}

// An empty one, for the current test alone.
inline std::filesystem::path Folder() {
  const auto* test = testing::UnitTest::GetInstance()->current_test_info();
  const auto folder = std::filesystem::path(testing::TempDir()) / test->name();
  std::filesystem::create_directory(folder);
  std::filesystem::permissions(folder, std::filesystem::perms::owner_all);
  return folder;
}

inline std::string Contents(const std::filesystem::path& path) {
  return std::string(AsText(MapFile(path).value()));
}

}  // namespace weldnn::test

#endif  // WELDNN_TESTS_API_FIXTURES_H_
