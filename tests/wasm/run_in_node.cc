#include "tests/wasm/run_in_node.h"

#include <unistd.h>

#include <chrono>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>

#include "absl/strings/match.h"
#include "api/driver/wasm/folder.h"
#include "base/file.h"
#include "base/status.h"
#include "graph/sizes.h"
#include "gtest/gtest.h"
#include "tests/targets/child.h"

namespace weldnn::test {
namespace {

absl::Status AskNode(const nlohmann::json& request) {
  static const Child node({"node", "tests/wasm/serve_requests.mjs"});
  return node.Ask(request.dump());
}

}  // namespace

// Node imports a path only once.
WasmModel::WasmModel(const Graph& graph)
    : graph_(graph),
      folder_(absl::StrCat(
          testing::TempDir(), "/model-", getpid(), "-",
          std::chrono::steady_clock::now().time_since_epoch().count())) {}

WasmModel::~WasmModel() { std::filesystem::remove_all(folder_); }

absl::StatusOr<std::unique_ptr<WasmModel>> WasmModel::Compile(
    const Graph& graph) {
  std::unique_ptr<WasmModel> model(new WasmModel(graph));
  // New threads would each set up LLVM anew, and the shards use the other
  // cores.
  WELDNN_RETURN_IF_ERROR(CompileWasm(OpenModelOf(graph), WithOwnPorts(graph),
                                     model->folder_, {.compile_threads = 1})
                             .status());
  return model;
}

absl::StatusOr<std::vector<Tensor>> WasmModel::Run(
    absl::Span<const Tensor> inputs, const LoadOptions& load) const {
  nlohmann::json request = {
      {"folder", folder_.string()},
      {"options",
       {{"relaxedSimd", load.relaxed_simd}, {"threads", load.threads}}}};
  const auto add = [&](const char* side, const std::string& name,
                       const TensorType& type) {
    request[side].push_back(
        {{"name", name},
         {"shape", std::vector(type.shape.begin(), type.shape.end())}});
  };
  std::vector<TensorType> types;
  for (size_t i = 0; i < inputs.size(); ++i) {
    add("inputs", graph_.inputs[i].name, types.emplace_back(inputs[i].type));
    WELDNN_RETURN_IF_ERROR(WriteFile(folder_ / absl::StrCat("input", i),
                                     {AsText(inputs[i].data)}));
  }
  WELDNN_ASSIGN_OR_RETURN(const Sizes sizes, SizesOfCall(graph_, types));
  std::vector<Tensor> outputs;
  for (const auto& [name, value] : graph_.outputs) {
    outputs.push_back({graph_.values[value].type.At(sizes).value()});
    add("outputs", name, outputs.back().type);
  }

  const absl::Status answer = AskNode(request);
  if (absl::StrContains(answer.message(), "there is no program"))
    return absl::FailedPreconditionError(answer.message());
  WELDNN_RETURN_IF_ERROR(answer);
  for (size_t i = 0; i < outputs.size(); ++i) {
    const std::filesystem::path path = folder_ / absl::StrCat("output", i);
    auto& [type, data] = outputs[i];
    WELDNN_ASSIGN_OR_RETURN(data, MapFile(path));
    std::filesystem::remove(path);  // The next run must not write into it.
    if (data.size() != type.byte_size())
      return Invalid(graph_.outputs[i].name, " has ", data.size(), " bytes");
  }
  return outputs;
}

absl::StatusOr<std::vector<std::vector<Tensor>>> RunInNode(
    const Graph& graph, absl::Span<const Tensor> inputs,
    absl::Span<const LoadOptions> loads) {
  WELDNN_ASSIGN_OR_RETURN(const auto model, WasmModel::Compile(graph));
  std::vector<std::vector<Tensor>> runs;
  for (const LoadOptions& load : loads) {
    WELDNN_ASSIGN_OR_RETURN(runs.emplace_back(), model->Run(inputs, load));
  }
  return runs;
}

}  // namespace weldnn::test
