#include "tests/wasm/run_in_node.h"

#include <spawn.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>

#include "absl/cleanup/cleanup.h"
#include "api/wasm_compiler.h"
#include "base/file.h"
#include "base/status.h"
#include "gtest/gtest.h"

namespace weldnn::test {
namespace {

// A socket to serve_requests.mjs, or -1. Node takes longer to start than most
// graphs to compile, so one serves all. It ends when this process does.
int StartNode() {
  std::array<int, 2> ends;
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    return -1;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  std::string node = "node";
  std::string script = "tests/wasm/serve_requests.mjs";
  const std::array<char*, 3> words = {node.data(), script.data(), nullptr};
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, words[0], &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  return error == 0 ? ends[0] : -1;
}

absl::Status AskNode(const nlohmann::json& request) {
  static const int node = StartNode();
  const std::string line = request.dump() + "\n";
  if (send(node, line.data(), line.size(), MSG_NOSIGNAL) != std::ssize(line))
    return absl::UnavailableError("Node does not run");
  std::string error;
  for (char c = 0; read(node, &c, 1) == 1; error += c) {
    if (c == '\n')
      return error.empty() ? absl::OkStatus() : absl::InternalError(error);
  }
  return absl::UnavailableError("Node has ended");
}

}  // namespace

absl::StatusOr<std::vector<std::vector<Tensor>>> RunInNode(
    const Graph& graph, absl::Span<const Tensor> inputs,
    absl::Span<const LoadOptions> loads) {
  // Node imports a path only once.
  static int count = 0;
  const std::filesystem::path folder =
      absl::StrCat(testing::TempDir(), "/model-", getpid(), "-", count++);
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
      outputs.push_back({graph.values[output.value].type, data});
      if (data.size() != outputs.back().type.byte_size())
        return Invalid(output.name, " has ", data.size(), " bytes");
    }
  }
  return runs;
}

}  // namespace weldnn::test
