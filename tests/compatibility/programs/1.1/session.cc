// Open sizes, sessions, growing caches and files in memory, from C++.

#include <iostream>

#include "weldnn/weldnn.h"

namespace {

using enum weldnn::DataType;

// Appends a row of 7 and 8.
absl::StatusOr<weldnn::Graph> BuildGraph() {
  const auto rows = weldnn::Dim::Named("rows", {.max = 100, .hint = 4});
  weldnn::GraphBuilder b;
  const auto past = b.Input("past", kFloat32, {1, rows, 2});
  const auto row = b.Constant({kFloat32, {1, 1, 2}}, {7, 8});
  return b.Build({{"present", b.Concat({past, row}, 1)}});
}

absl::Status Extend(const weldnn::Session& session) {
  WELDNN_ASSIGN_OR_RETURN(auto cache,
                          weldnn::Tensor::Zeros({kFloat32, {1, 1, 2}}));
  cache.Set(1, 5.0);
  for (int i = 0; i < 3; ++i) {
    WELDNN_ASSIGN_OR_RETURN(const weldnn::NamedTensors outputs,
                            session.Run({{"past", cache}}));
    cache = outputs.at("present");
  }
  if (session.signature().inputs.size() != 1 || cache.type.shape[1] != 4 ||
      cache.Get(1).As<float>() != 5 || cache.Get(7).As<float>() != 8)
    return absl::InternalError("the cache is wrong");
  return absl::OkStatus();
}

absl::Status Run() {
  WELDNN_ASSIGN_OR_RETURN(const auto graph, BuildGraph());
  WELDNN_ASSIGN_OR_RETURN(
      const auto context,
      weldnn::Context::Create({.isolation = weldnn::IsolationOptions()}));
  WELDNN_ASSIGN_OR_RETURN(
      const auto growing,
      weldnn::Session::FromGraph(context, graph, {.grows_caches = true}));
  WELDNN_RETURN_IF_ERROR(Extend(growing));

  WELDNN_ASSIGN_OR_RETURN(
      const weldnn::Buffer file,
      weldnn::CompileToMemory(graph, {"x86-64-v2"}, {}, {.compact = true}));
  WELDNN_ASSIGN_OR_RETURN(const auto stored,
                          weldnn::Session::FromWeld(context, file));
  return Extend(stored);
}

}  // namespace

int main() {
  const absl::Status status = Run();
  if (!status.ok()) std::cerr << status.message() << "\n";
  return status.ok() ? 0 : 1;
}
