// The node tests that come with the onnx package. Each must be right or
// refused.

#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "base/status.h"
#include "formats/file.h"
#include "graph/reference/evaluate.h"
#include "gtest/gtest.h"
#include "tests/formats/onnx/models.h"

namespace weldnn {
namespace {

namespace fs = std::filesystem;

// Of the 1,343 cases of onnx 1.21 that are not random and have only the
// standard domain, and bool or WebNN's types of 8 bits and more.
constexpr int kRightAtLeast = 1100;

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

// Fails for an empty tensor, and for a type that WebNN lacks.
absl::StatusOr<Tensor> ReadTensor(const std::string& tensor) {
  static const std::string model =
      Serialize("opset_import { version: 20 } graph { output { name: 'y' } }");
  const fs::path file = WriteTestFile(
      "tensor.onnx",
      model + AsInitializer(tensor + Field(kTensorNameField, "y")));
  WELDNN_ASSIGN_OR_RETURN(const Graph graph, LoadOnnx(file));
  return EvaluateReference(graph, {}).value().front();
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

// Gives the refusal, if there is one.
absl::Status Check(const fs::path& folder, const fs::path& model,
                   const OnnxOptions& options) {
  WELDNN_ASSIGN_OR_RETURN(const Graph graph, LoadOnnx(model, options));
  std::vector<Tensor> inputs;
  inputs.reserve(graph.inputs.size());
  for (const NamedValue& input : graph.inputs) {
    inputs.push_back(options.input_values.at(input.name));
  }
  const std::vector<Tensor> actual = EvaluateReference(graph, inputs).value();
  const std::vector<std::string> expected = TensorFiles(folder, "output");
  EXPECT_EQ(actual.size(), expected.size());
  for (size_t i = 0; i < actual.size(); ++i) {
    ExpectClose(actual[i], ReadTensor(expected.at(i)).value());
  }
  return absl::OkStatus();
}

TEST(OnnxNodeCases, AreRightOrRefused) {
  const fs::path cases =
      fs::canonical(std::getenv("ONNX_SCHEMA")).parent_path() /
      "backend/test/data/node";
  int right = 0;
  for (const fs::directory_entry& entry : fs::directory_iterator(cases)) {
    const fs::path& folder = entry.path();
    const std::string name = folder.filename().string();
    SCOPED_TRACE(name);
    OnnxOptions options;
    // With constant inputs, a case takes the importer's other paths.
    std::string constant = Content(folder / "model.onnx");
    for (const std::string& input : TensorFiles(folder, "input")) {
      if (const absl::StatusOr<Tensor> value = ReadTensor(input); value.ok()) {
        options.input_values[TensorName(input)] = *value;
        constant += AsInitializer(input);
      }
    }
    Check(folder, WriteTestFile("constant.onnx", constant), {}).IgnoreError();
    const absl::Status status = Check(folder, folder / "model.onnx", options);
    if (!status.ok()) {
      std::cout << status.message() << "\n";
    } else if (!absl::EndsWithIgnoreCase(name, "int4")) {
      ++right;
    }
  }
  std::cout << right << " cases were imported\n";
  EXPECT_GE(right, kRightAtLeast);
}

}  // namespace
}  // namespace weldnn
