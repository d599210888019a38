// The node tests that come with the onnx package. Each must be right or
// refused.

#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <string>
#include <vector>

#include "base/status.h"
#include "formats/file.h"
#include "graph/reference/evaluate.h"
#include "gtest/gtest.h"
#include "tests/formats/onnx/models.h"

namespace weldnn {
namespace {

namespace fs = std::filesystem;

// Raise it as the importer grows.
constexpr int kRightAtLeast = 630;

// Protobuf merges messages that follow each other, so a field appended to a
// file's bytes adds to or overrides what is in it.
std::string Field(int number, const std::string& content) {
  std::string bytes(1, static_cast<char>(number << 3 | 2));
  size_t size = content.size();
  for (; size >= 128; size >>= 7) bytes += static_cast<char>(size | 128);
  return bytes + static_cast<char>(size) + content;
}

std::string AsInitializer(const std::string& tensor) {
  constexpr int kGraph = 7;
  constexpr int kInitializer = 5;
  return Field(kGraph, Field(kInitializer, tensor));
}

std::string Content(const fs::path& file) {
  return std::string(AsText(MapFile(file).value()));
}

// The serialized tensors `kind`_0.pb, `kind`_1.pb and so on.
std::vector<std::string> TensorFiles(const fs::path& folder,
                                     std::string_view kind) {
  std::vector<std::string> tensors;
  while (true) {
    const fs::path file = folder / "test_data_set_0" /
                          absl::StrCat(kind, "_", tensors.size(), ".pb");
    if (!fs::exists(file)) return tensors;
    tensors.push_back(Content(file));
  }
}

std::vector<Tensor> Tensors(const fs::path& folder, std::string_view kind) {
  constexpr int kName = 8;
  static const std::string model =
      Serialize("opset_import { version: 20 } graph { output { name: 'y' } }");
  std::vector<Tensor> tensors;
  for (const std::string& tensor : TensorFiles(folder, kind)) {
    const fs::path file = WriteTestFile(
        "tensor.onnx", model + AsInitializer(tensor + Field(kName, "y")));
    tensors.push_back(EvaluateReference(LoadOnnx(file).value(), {}).value()[0]);
  }
  return tensors;
}

// With the tolerances of ONNX's own runner.
void ExpectClose(const Tensor& actual, const Tensor& expected) {
  ASSERT_EQ(ToString(actual.type), ToString(expected.type));
  for (int64_t i = 0; i < actual.type.element_count(); ++i) {
    const auto a = actual.Get(i).As<double>();
    const auto e = expected.Get(i).As<double>();
    if (a == e || (std::isnan(a) && std::isnan(e))) continue;
    const bool exact = !IsFloat(actual.type.data_type) || std::isinf(e);
    ASSERT_NEAR(a, e, exact ? 0 : 1e-7 + 1e-3 * std::abs(e)) << "at " << i;
  }
}

// False if the model is refused.
bool Check(const fs::path& folder, const fs::path& model) {
  const absl::StatusOr<Graph> graph = LoadOnnx(model);
  if (!graph.ok()) return false;
  const std::vector<Tensor> inputs =
      graph->inputs.empty() ? std::vector<Tensor>() : Tensors(folder, "input");
  const std::vector<Tensor> actual = EvaluateReference(*graph, inputs).value();
  const std::vector<Tensor> expected = Tensors(folder, "output");
  EXPECT_EQ(actual.size(), expected.size());
  for (size_t i = 0; i < actual.size(); ++i) {
    ExpectClose(actual[i], expected.at(i));
  }
  return true;
}

TEST(OnnxNodeCases, AreRightOrRefused) {
  const fs::path cases =
      fs::canonical(std::getenv("ONNX_SCHEMA")).parent_path() /
      "backend/test/data/node";
  int imported = 0;
  int total = 0;
  for (const fs::directory_entry& entry : fs::directory_iterator(cases)) {
    const fs::path& folder = entry.path();
    SCOPED_TRACE(folder.filename().string());
    const bool as_given = Check(folder, folder / "model.onnx");
    // Many cases feed a shape or an axis, which has to be a constant.
    std::string model = Content(folder / "model.onnx");
    for (const std::string& input : TensorFiles(folder, "input")) {
      model += AsInitializer(input);
    }
    if (Check(folder, WriteTestFile("constant.onnx", model)) || as_given) {
      ++imported;
    }
    ++total;
  }
  std::cout << imported << " of " << total << " cases were imported\n";
  EXPECT_GE(imported, kRightAtLeast);
}

}  // namespace
}  // namespace weldnn
