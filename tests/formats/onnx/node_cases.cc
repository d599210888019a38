#include "tests/formats/onnx/node_cases.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <set>
#include <string_view>

#include "base/file.h"
#include "base/status.h"
#include "graph/reference/evaluate.h"
#include "gtest/gtest.h"
#include "tests/formats/onnx/models.h"

namespace weldnn {
namespace {

namespace fs = std::filesystem;

// Numbers of fields in onnx.proto.
constexpr int kModelGraph = 7;
constexpr int kGraphInitializer = 5;
constexpr int kTensorName = 8;

// These expect what Attention's qk_matmul_output_mode=1 and softcap, an int8
// result of QLinearMatMul and align_corners meant before ONNX corrected them,
// so the reference of onnx 1.24 fails the same ones. Those of DFT expect the
// rounding error of NumPy's transform, 2e-6, where the result is exactly 0.
constexpr std::string_view kOutdated[] = {
    "test_attention_3d_with_past_and_present_qk_matmul_bias",
    "test_attention_3d_with_past_and_present_qk_matmul_softcap",
    "test_attention_4d_with_past_and_present_qk_matmul_bias",
    "test_attention_4d_with_past_and_present_qk_matmul_bias_3d_mask",
    "test_attention_4d_with_past_and_present_qk_matmul_bias_3d_mask_causal",
    "test_attention_4d_with_past_and_present_qk_matmul_bias_4d_mask",
    "test_attention_4d_with_past_and_present_qk_matmul_bias_4d_mask_causal",
    "test_attention_4d_with_qk_matmul_bias",
    "test_attention_4d_with_qk_matmul_softcap",
    "test_dft_inverse",
    "test_dft_inverse_opset19",
    "test_qlinearmatmul_2D_int8_float16",
    "test_qlinearmatmul_2D_int8_float32",
    "test_qlinearmatmul_3D_int8_float16",
    "test_qlinearmatmul_3D_int8_float32",
    "test_resize_downsample_scales_cubic_align_corners",
    "test_resize_downsample_scales_linear_align_corners",
};

fs::path CasesFolder() {
  return fs::canonical(std::getenv("ONNX_SCHEMA")).parent_path() /
         "backend/test/data/node";
}

// Protobuf merges messages that follow each other, so a field appended to a
// file's bytes adds to or overrides what is in it.
std::string Field(int number, const std::string& content) {
  std::string bytes(1, static_cast<char>(number << 3 | 2));
  size_t size = content.size();
  for (; size >= 128; size >>= 7) bytes += static_cast<char>(size | 128);
  return bytes + static_cast<char>(size) + content;
}

std::string AsInitializer(const std::string& tensor) {
  return Field(kModelGraph, Field(kGraphInitializer, tensor));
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
      "tensor.onnx", model + AsInitializer(tensor + Field(kTensorName, "y")));
  WELDNN_ASSIGN_OR_RETURN(const Graph graph, LoadOnnx(file));
  const Tensor mapped = EvaluateReference(graph, {}).value().front();
  // Compiled code wants its inputs aligned.
  return Tensor{mapped.type,
                Buffer::CopyOf(mapped.data.data(), mapped.data.size()).value()};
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

absl::Status Check(const fs::path& folder, const fs::path& model,
                   const OnnxOptions& options, Evaluator evaluate) {
  WELDNN_ASSIGN_OR_RETURN(const Graph graph, LoadOnnx(model, options));
  std::vector<Tensor> inputs;
  inputs.reserve(graph.inputs.size());
  for (const NamedValue& input : graph.inputs) {
    inputs.push_back(options.input_values.at(input.name));
  }
  const absl::StatusOr<std::vector<Tensor>> actual = evaluate(graph, inputs);
  EXPECT_TRUE(actual.ok()) << actual.status();
  WELDNN_RETURN_IF_ERROR(actual.status());
  const std::vector<std::string> expected = TensorFiles(folder, "output");
  EXPECT_EQ(actual->size(), expected.size());
  for (size_t i = 0; i < actual->size(); ++i) {
    SCOPED_TRACE(graph.outputs[i].name);
    ExpectClose((*actual)[i], ReadTensor(expected.at(i)).value());
  }
  return absl::OkStatus();
}

}  // namespace

std::vector<std::string> NodeCaseNames() {
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(CasesFolder())) {
    const std::string name = entry.path().filename().string();
    if (std::ranges::count(kOutdated, name) == 0) names.push_back(name);
  }
  std::ranges::sort(names);
  return names;
}

bool IsInScope(const std::string& name) {
  const Outline model = OutlineOf(Content(CasesFolder() / name / "model.onnx"));
  // float, uint8, int8, int32, int64, bool, float16, uint32 and uint64.
  const std::set<int> types = {1, 2, 3, 6, 7, 9, 10, 12, 13};
  return std::ranges::includes(types, model.element_types) &&
         model.domains == std::set<std::string>{""} &&
         std::ranges::none_of(model.operators, [](const std::string& op) {
           return op == "Bernoulli" || op.starts_with("Random");
         });
}

absl::Status CheckNodeCase(const std::string& name, Evaluator evaluate) {
  const fs::path folder = CasesFolder() / name;
  const Outline model = OutlineOf(Content(folder / "model.onnx"));
  const std::vector<std::string> inputs = TensorFiles(folder, "input");
  OnnxOptions options;
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (const auto value = ReadTensor(inputs[i]); value.ok()) {
      options.input_values[model.inputs.at(i)] = *value;
    }
  }
  return Check(folder, folder / "model.onnx", options, evaluate);
}

absl::Status CheckWithConstantInputs(const std::string& name,
                                     Evaluator evaluate) {
  const fs::path folder = CasesFolder() / name;
  std::string model = Content(folder / "model.onnx");
  const std::vector<std::string> names = OutlineOf(model).inputs;
  const std::vector<std::string> inputs = TensorFiles(folder, "input");
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (ReadTensor(inputs[i]).ok()) {
      model += AsInitializer(inputs[i] + Field(kTensorName, names.at(i)));
    }
  }
  return Check(folder, WriteTestFile("constant.onnx", model), {}, evaluate);
}

}  // namespace weldnn
