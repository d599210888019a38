#include "tools/cli/running/runner.h"

#include <algorithm>
#include <utility>

#include "api/session/start.h"
#include "base/status.h"
#include "graph/sizes.h"
#include "tools/cli/measuring/bare_run.h"
#include "tools/cli/print.h"
#include "tools/cli/progress.h"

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
  TellOfGuessedSizes(model);
  const CacheOptions cache = model.compiled ? CacheOptions() : CacheOf(flags);
  WELDNN_ASSIGN_OR_RETURN(Source source, TakeSource(model));

  Runner runner;
  const Stopwatch starting;
  WELDNN_ASSIGN_OR_RETURN(const Context context,
                          Context::Create({.threads = compiler.threads}));
  if (model.staged) {
    CompilingSettings settings = SettingsFor(compiler, cache);
    settings.shares_parts = true;
    WELDNN_ASSIGN_OR_RETURN(runner.session_,
                            StartSession(context, std::move(source), settings));
    WELDNN_ASSIGN_OR_RETURN(runner.inputs_, RunInputs::Of(model));
    return runner;
  }
  // Its calls all have one size, so all compiling is done while this lives.
  const ProgressLine progress(compiler);
  WELDNN_ASSIGN_OR_RETURN(
      runner.session_,
      StartSession(context, std::move(source), SettingsFor(compiler, cache)));
  runner.compile_ms_ = starting.ms();

  WELDNN_ASSIGN_OR_RETURN(runner.inputs_, RunInputs::Of(model));
  const std::vector<InputView> views = runner.inputs_.Views();
  WELDNN_ASSIGN_OR_RETURN(const Feed feed, runner.ports().Sort(views));
  const Stopwatch choosing;
  WELDNN_ASSIGN_OR_RETURN(runner.choice_, runner.session_->Choose(feed));
  runner.compile_ms_ += choosing.ms();
  runner.program_ = runner.choice_->sizing.ToFixed();
  return runner;
}

absl::Status Runner::Run(CallObserver* observer) {
  outputs_.clear();  // So that this run can have their memory.
  WELDNN_ASSIGN_OR_RETURN(outputs_, session_->Run(inputs_.Views(), observer));
  return absl::OkStatus();
}

absl::StatusOr<RunOnce> Runner::ForTiming() {
  if (choice_) return BareRun(*choice_, inputs_);
  return [this](CallObserver* observer) { return Run(observer); };
}

bool Runner::was_cached() const {
  return std::ranges::all_of(session_->plans(), [](const auto& plan) {
    return plan->compiled.was_cached;
  });
}

}  // namespace weldnn::cli
