#include "tools/cli/runner.h"

#include <utility>

#include "base/status.h"
#include "tools/cli/print.h"
#include "tools/cli/progress.h"
#include "tools/cli/seeded.h"
#include "tools/cli/timing.h"

namespace weldnn::cli {

namespace {

absl::StatusOr<std::unique_ptr<SessionCore>> OpenSession(
    Source source, const CompilerFlags& flags) {
  CompilerOptions compiler = flags.options;
  const bool is_compiled = std::holds_alternative<weld::Reader>(source.content);
  if (is_compiled && (!compiler.fuse || compiler.strict))
    Notice("--no-fuse and --strict do not change a model that is compiled");
  WELDNN_ASSIGN_OR_RETURN(const Context context,
                          Context::Create({.threads = compiler.threads}));
  // Its sizes are settled, so all compiling is done while this lives.
  const ProgressLine progress(compiler);
  return SessionCore::Open(
      context, std::move(source),
      {.options = {{.fuse = compiler.fuse,
                    .strict = compiler.strict,
                    .cache = is_compiled ? CacheOptions() : CacheOf(flags)}},
       .compile_threads = compiler.compile_threads,
       .on_progress = compiler.on_progress,
       .on_bad_index = [](const absl::Status& error) {
         Notice(absl::StrCat(error.message(), "; it is clamped"));
       }});
}

}  // namespace

absl::StatusOr<Runner> Runner::Create(Model model,
                                      const CompilerFlags& compiler) {
  Runner runner;
  const Stopwatch stopwatch;
  WELDNN_ASSIGN_OR_RETURN(runner.session_,
                          OpenSession(std::move(model.source), compiler));
  runner.plan_ = runner.session_->plans().front();
  runner.compile_ms_ = stopwatch.ms();

  Seeded seeded;
  for (const Port& port : runner.program().inputs) {
    Tensor& tensor = runner.inputs_.emplace_back();
    if (model.inputs.contains(port.name)) {
      // A mapped file's small pages would make a benchmark depend on where its
      // inputs came from.
      const Buffer& data = model.inputs.at(port.name).data;
      tensor.type = port.type;
      WELDNN_ASSIGN_OR_RETURN(tensor.data,
                              Buffer::CopyOf(data.data(), data.size()));
    } else {
      WELDNN_ASSIGN_OR_RETURN(tensor, seeded.NextTensor(port.type));
    }
    runner.input_buffers_.emplace_back(port.name, tensor.data.data(),
                                       tensor.data.size());
  }
  return runner;
}

absl::Status Runner::Run() {
  std::vector<InputView> views;
  for (const Port& port : program().inputs)
    views.push_back(ViewOf(port.name, inputs_[views.size()]));
  WELDNN_ASSIGN_OR_RETURN(outputs_, session_->Run(views));
  return absl::OkStatus();
}

absl::Status Runner::AllocateOutputs() {
  outputs_.clear();
  output_buffers_.clear();
  for (const Port& port : program().outputs) {
    Tensor& tensor = outputs_.emplace_back();
    WELDNN_ASSIGN_OR_RETURN(tensor, Tensor::Zeros(port.type));
    output_buffers_.emplace_back(port.name, tensor.data.mutable_data(),
                                 tensor.data.size());
  }
  return absl::OkStatus();
}

}  // namespace weldnn::cli
