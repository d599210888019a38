// Times one process's compiling, from its first use of WeldNN.
//
// Usage: turn MODEL.onnx THREADS [HELPER]

#include <chrono>
#include <iostream>
#include <string>

#include "weldnn/weldnn.h"

namespace weldnn {
namespace {

using Clock = std::chrono::steady_clock;

// Prints the milliseconds that each of `count` took since `start`.
void Print(const char* name, Clock::time_point start, int count = 1) {
  const std::chrono::duration<double, std::milli> all = Clock::now() - start;
  std::cout << name << '\t' << all.count() / count << '\n';
}

absl::Status TimeModel(const ContextOptions& options, const char* path) {
  Clock::time_point start = Clock::now();
  WELDNN_ASSIGN_OR_RETURN(const Context context, Context::Create(options));
  WELDNN_ASSIGN_OR_RETURN(const Graph graph, LoadOnnx(path));
  WELDNN_ASSIGN_OR_RETURN(const CompiledGraph model, context.Compile(graph));
  Print("compile", start);

  NamedTensors inputs;
  for (const auto& [name, type] : model.inputs()) {
    WELDNN_ASSIGN_OR_RETURN(inputs[name], Tensor::Zeros(type));
  }
  WELDNN_RETURN_IF_ERROR(model.Run(inputs).status());
  Print("first result", start);

  constexpr int kRuns = 5;
  start = Clock::now();
  for (int i = 0; i < kRuns; ++i)
    WELDNN_RETURN_IF_ERROR(model.Run(inputs).status());
  Print("a later run", start, kRuns);
  return absl::OkStatus();
}

absl::Status TimeTinyGraphs(const ContextOptions& options) {
  GraphBuilder b;
  const Operand x = b.Input("x", {DataType::kFloat32, {24}});
  WELDNN_ASSIGN_OR_RETURN(const Graph graph, b.Build({{"y", b.Relu(x)}}));

  Clock::time_point start = Clock::now();
  WELDNN_ASSIGN_OR_RETURN(const Context context, Context::Create(options));
  WELDNN_RETURN_IF_ERROR(context.Compile(graph).status());
  Print("a relu, in a new context", start);

  constexpr int kBuilds = 50;
  start = Clock::now();
  for (int i = 0; i < kBuilds; ++i)
    WELDNN_RETURN_IF_ERROR(context.Compile(graph).status());
  Print("a later relu", start, kBuilds);
  return absl::OkStatus();
}

}  // namespace
}  // namespace weldnn

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  weldnn::ContextOptions options = {.threads = std::stoi(argv[2])};
  if (argc > 3) options.isolation = {.helper = argv[3]};
  absl::Status status = weldnn::TimeModel(options, argv[1]);
  if (status.ok()) status = weldnn::TimeTinyGraphs(options);
  if (!status.ok()) std::cerr << status.message() << '\n';
  return status.ok() ? 0 : 1;
}
