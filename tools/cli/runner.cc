#include "tools/cli/runner.h"

#include <algorithm>
#include <utility>

#include "api/session/start.h"
#include "base/quoted.h"
#include "base/status.h"
#include "graph/sizes.h"
#include "tools/cli/print.h"
#include "tools/cli/progress.h"
#include "tools/cli/seeded.h"
#include "tools/cli/timing.h"

namespace weldnn::cli {

namespace {

// Whether a graph's guards hold at the sizes of a run.
bool Serves(const ModelGraph& model, const Shapes& shapes) {
  const PortTypes& inputs = model.ports.inputs;
  if (SymbolsOf(inputs).empty()) return true;
  const Sizes sizes = HintsOf(Hinted(inputs, shapes));
  return Separated(inputs, shapes) == inputs &&
         sizes.size() == SymbolsOf(inputs).size() &&
         AtSizes(model.graph, sizes).ok();
}

absl::StatusOr<Source> TakeSource(Model& model) {
  if (model.compiled) return Source{.content = *model.compiled};
  if (model.staged) return *model.staged;
  // The weights as they were read go once they are compiled.
  const OpenModel open = std::exchange(model.open, {});
  const Shapes shapes = model.shapes();
  if (!Serves(model.graph, shapes)) {
    const PortTypes inputs = Separated(model.graph.ports.inputs, shapes);
    WELDNN_ASSIGN_OR_RETURN(model.graph, open.at(Hinted(inputs, shapes)));
    Notice("the inputs' sizes need another program than that for the hints");
  }
  return SourceOf(std::move(model.graph));
}

CompilingSettings SettingsFor(const CompilerOptions& compiler,
                              const CacheOptions& cache) {
  const auto tell = [](const absl::Status& error) {
    Notice(absl::StrCat(error.message(), "; it is clamped"));
  };
  const CompileOptions options = {.fuse = compiler.fuse,
                                  .strict = compiler.strict,
                                  .cache = cache,
                                  .precision = compiler.precision};
  return {.session = {.options = {options}, .on_bad_index = tell},
          .compile_threads = compiler.compile_threads,
          .on_progress = compiler.on_progress,
          .shares_parts = false};
}

}  // namespace

absl::StatusOr<Runner> Runner::Create(Model model, const CompilerFlags& flags) {
  CompilerOptions compiler = flags.options;
  if (model.compiled && (!compiler.fuse || compiler.strict ||
                         compiler.precision != Precision::kFloat32))
    Notice(
        "--precision, --no-fuse and --strict do not change a model that is "
        "compiled");
  if (!model.guessed.empty()) {
    Notice(absl::StrCat("taking ", FormatSizes(model.guessed),
                        "; give other sizes with --dim or --hint"));
  }
  const CacheOptions cache = model.compiled ? CacheOptions() : CacheOf(flags);
  WELDNN_ASSIGN_OR_RETURN(Source source, TakeSource(model));

  Runner runner;
  const Stopwatch starting;
  WELDNN_ASSIGN_OR_RETURN(const Context context,
                          Context::Create({.threads = compiler.threads}));
  if (model.staged) {
    // Its stages compile as the first run reaches them.
    CompilingSettings settings = SettingsFor(compiler, cache);
    settings.shares_parts = true;
    WELDNN_ASSIGN_OR_RETURN(runner.session_,
                            StartSession(context, std::move(source), settings));
    WELDNN_RETURN_IF_ERROR(runner.MakeInputs(model));
    return runner;
  }
  // Its calls all have one size, so all compiling is done while this lives.
  const ProgressLine progress(compiler);
  WELDNN_ASSIGN_OR_RETURN(
      runner.session_,
      StartSession(context, std::move(source), SettingsFor(compiler, cache)));
  runner.compile_ms_ = starting.ms();

  WELDNN_RETURN_IF_ERROR(runner.MakeInputs(model));
  const std::vector<InputView> views = runner.Views();
  WELDNN_ASSIGN_OR_RETURN(const Feed feed, runner.ports().Sort(views));
  const Stopwatch choosing;
  WELDNN_ASSIGN_OR_RETURN(runner.choice_, runner.session_->Choose(feed));
  runner.compile_ms_ += choosing.ms();
  runner.program_ = runner.choice_->sizing.ToFixed();
  for (const InputView& view : views)
    runner.input_buffers_.emplace_back(view.name, view.data, view.bytes);
  return runner;
}

absl::Status Runner::MakeInputs(const Model& model) {
  Seeded seeded;
  for (const auto& [name, type] : model.ports) {
    input_names_.push_back(name);
    Tensor& tensor = inputs_.emplace_back(type);
    if (std::ranges::count(type.shape, 0) > 0) continue;
    WELDNN_RETURN_IF_ERROR(At("input " + Quoted(name), CheckLimits(type)));
    if (model.inputs.contains(name)) {
      // A mapped file's small pages would make a benchmark depend on where its
      // inputs came from.
      const Buffer& data = model.inputs.at(name).data;
      WELDNN_ASSIGN_OR_RETURN(tensor.data,
                              Buffer::CopyOf(data.data(), data.size()));
    } else {
      WELDNN_ASSIGN_OR_RETURN(tensor, seeded.NextTensor(type));
    }
  }
  return absl::OkStatus();
}

std::vector<InputView> Runner::Views() const {
  std::vector<InputView> views;
  for (const std::string& name : input_names_)
    views.push_back(ViewOf(name, inputs_[views.size()]));
  return views;
}

absl::Status Runner::Run() {
  WELDNN_ASSIGN_OR_RETURN(outputs_, session_->Run(Views()));
  return absl::OkStatus();
}

bool Runner::was_cached() const {
  return std::ranges::all_of(session_->plans(), [](const auto& plan) {
    return plan->compiled.was_cached;
  });
}

absl::Status Runner::RunStages(
    absl::Span<std::chrono::nanoseconds> step_times) {
  Trace trace;
  WELDNN_RETURN_IF_ERROR(
      session_->Run(Views(), step_times.empty() ? nullptr : &trace).status());
  // Random numbers may lead one run another way than the last.
  trace.step_times.resize(step_times.size());
  std::ranges::copy(trace.step_times, step_times.begin());
  return absl::OkStatus();
}

absl::Status Runner::PrepareForTiming() {
  if (!choice_) {
    const Stopwatch first_run;
    Trace trace;
    WELDNN_RETURN_IF_ERROR(session_->Run(Views(), &trace).status());
    compile_ms_ = first_run.ms();
    program_ = std::move(trace.program);
    return absl::OkStatus();
  }
  outputs_.clear();
  output_buffers_.clear();
  for (const Port& port : program().outputs) {
    Tensor& tensor = outputs_.emplace_back(port.type);
    if (port.type.element_count() > 0) {
      WELDNN_ASSIGN_OR_RETURN(tensor, Tensor::Zeros(port.type));
    }
    output_buffers_.emplace_back(port.name, tensor.data.mutable_data(),
                                 tensor.data.size());
  }
  return absl::OkStatus();
}

}  // namespace weldnn::cli
