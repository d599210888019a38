// weldnn demo

#include <cmath>
#include <iterator>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "base/status.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/loading/seeded.h"
#include "tools/cli/print.h"
#include "tools/cli/report/report_text.h"
#include "tools/cli/running/runner.h"
#include "tools/cli/running/verify.h"
#include "weldnn/builder.h"

namespace weldnn::cli {
namespace {

// A stem, one residual block and a classifier, with made-up weights.
absl::StatusOr<Graph> BuildNetwork() {
  constexpr int64_t kChannels = 32;
  GraphBuilder b;
  Seeded seeded;
  const auto weights = [&](const Shape& shape, double middle, double spread) {
    std::vector<double> values(ElementCount(shape));
    for (double& value : values) value = middle + spread * seeded.Next();
    return b.Constant({DataType::kFloat32, shape}, values);
  };
  const auto conv_norm = [&](Operand x, int64_t stride,
                             const std::string& label) {
    const int64_t depth = b.TypeOf(x).shape[1];
    const Operand filter =
        weights({kChannels, depth, 3, 3}, 0, 1 / std::sqrt(depth));
    x = b.Conv2d(
        x, filter,
        {.padding = {1, 1, 1, 1}, .strides = {stride, stride}, .label = label});
    const Operand mean = weights({kChannels}, 0, 0.2);
    const Operand variance = weights({kChannels}, 1, 0.5);
    return b.BatchNormalization(x, mean, variance,
                                {.scale = weights({kChannels}, 1, 0.2),
                                 .bias = weights({kChannels}, 0, 0.2)});
  };

  const Operand image = b.Input("image", {DataType::kFloat32, {1, 3, 64, 64}});
  const Operand stem = b.Relu(conv_norm(image, 2, "stem"));
  Operand y = b.Relu(conv_norm(stem, 1, "block.1"));
  y = b.Relu(b.Add(conv_norm(y, 1, "block.2"), stem));
  y = b.Reshape(b.AveragePool2d(y), {1, kChannels});
  y = b.Gemm(y, weights({kChannels, 10}, 0, 0.2), {.label = "classifier"});
  return b.Build({{"scores", b.Softmax(y, 1)}});
}

}  // namespace

absl::Status Demo(const CompilerFlags& compiler) {
  const CompilerOptions& options = compiler.options;
  WELDNN_ASSIGN_OR_RETURN(const Graph graph, BuildNetwork());
  // Without the cache, since it shows how long compiling takes.
  Model model = {.graph = WithOwnPorts(graph)};
  for (const auto& [name, type] : model.graph.ports.inputs)
    model.ports.push_back({name, type.fixed()});
  WELDNN_ASSIGN_OR_RETURN(
      Runner runner,
      Runner::Create(std::move(model), {options, /*use_cache=*/false}));
  const ProgramReport report = Describe(runner.program(), options.threads);
  PrintLine(
      absl::StrFormat("A small residual network of %s compiled to %s in %s:\n",
                      FormatCount(std::ssize(graph.nodes), "WebNN operator"),
                      FormatCount(std::ssize(report.kernels), "kernel"),
                      FormatTime(runner.compile_ms())));
  PrintKernels(report);
  PrintLine();

  WELDNN_RETURN_IF_ERROR(runner.Run());
  WELDNN_RETURN_IF_ERROR(Verify(graph, runner));
  WELDNN_ASSIGN_OR_RETURN(const RunOnce run, runner.ForTiming());
  WELDNN_ASSIGN_OR_RETURN(const Timing timing, TimeRuns(run, {.seconds = 0.3}));
  PrintLine(absl::StrFormat(
      "A run takes %s on %s (%.1f GFLOP/s), in a workspace of %s.",
      FormatTime(timing.median_ms), FormatCount(options.threads, "thread"),
      BillionsPerSecond(report.flops, timing.median_ms),
      FormatBytes(report.workspace_bytes)));
  return absl::OkStatus();
}

}  // namespace weldnn::cli
