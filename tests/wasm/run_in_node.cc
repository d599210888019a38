#include "tests/wasm/run_in_node.h"

#include <unistd.h>

#include <chrono>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>

#include "absl/cleanup/cleanup.h"
#include "api/driver/wasm_folder.h"
#include "base/file.h"
#include "base/status.h"
#include "gtest/gtest.h"
#include "tests/targets/child.h"

namespace weldnn::test {
namespace {

absl::Status AskNode(const nlohmann::json& request) {
  static const Child node({"node", "tests/wasm/serve_requests.mjs"});
  return node.Ask(request.dump());
}

}  // namespace

absl::StatusOr<std::vector<std::vector<Tensor>>> RunInNode(
    const Graph& graph, absl::Span<const Tensor> inputs,
    absl::Span<const LoadOptions> loads) {
  // Node imports a path only once.
  const std::filesystem::path folder =
      absl::StrCat(testing::TempDir(), "/model-", getpid(), "-",
                   std::chrono::steady_clock::now().time_since_epoch().count());
  const absl::Cleanup remove = [&] { std::filesystem::remove_all(folder); };
  // New threads would each set up LLVM anew, and the shards use the other
  // cores.
  WELDNN_RETURN_IF_ERROR(CompileWasm(graph, folder, {.compile_threads = 1}));

  nlohmann::json request = {{"folder", folder.string()}};
  for (size_t i = 0; i < inputs.size(); ++i) {
    request["inputs"].push_back(graph.inputs[i].name);
    WELDNN_RETURN_IF_ERROR(
        WriteFile(folder / absl::StrCat("input", i), {AsText(inputs[i].data)}));
  }
  for (const NamedValue& output : graph.outputs)
    request["outputs"].push_back(output.name);

  std::vector<std::vector<Tensor>> runs;
  for (const auto& [relaxed_simd, threads] : loads) {
    request["options"] = {{"relaxedSimd", relaxed_simd}, {"threads", threads}};
    WELDNN_RETURN_IF_ERROR(AskNode(request));
    std::vector<Tensor>& outputs = runs.emplace_back();
    for (const NamedValue& output : graph.outputs) {
      const std::filesystem::path path =
          folder / absl::StrCat("output", outputs.size());
      WELDNN_ASSIGN_OR_RETURN(const Buffer data, MapFile(path));
      std::filesystem::remove(path);  // The next run must not write into it.
      outputs.push_back({graph.values[output.value].type.fixed(), data});
      if (data.size() != outputs.back().type.byte_size())
        return Invalid(output.name, " has ", data.size(), " bytes");
    }
  }
  return runs;
}

}  // namespace weldnn::test
