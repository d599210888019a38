#include "api/session/core.h"

#include <algorithm>
#include <thread>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "base/fork.h"
#include "base/memory_budget.h"
#include "base/status.h"
#include "runtime/executable.h"

namespace weldnn {
namespace {

std::optional<TensorType> FixedType(const DeclaredPort& port) {
  if (!port.data_type || !port.shape) return std::nullopt;
  TensorType type = {*port.data_type};
  for (const DeclaredSize& declared : *port.shape) {
    if (!declared.size) return std::nullopt;
    type.shape.push_back(*declared.size);
  }
  return type;
}

}  // namespace

SessionCore::SessionCore(Context context, Source source, Settings settings)
    : context_(std::move(context)),
      settings_(std::move(settings)),
      source_(std::move(source)),
      ports_(source_.signature) {}

absl::StatusOr<std::unique_ptr<SessionCore>> SessionCore::Open(
    const Context& context, Source source, Settings settings) {
  if (const int count = settings.options.max_programs; count < 1)
    return Invalid("max_programs is ", count, ", but must be at least 1");
  std::unique_ptr<SessionCore> core(
      new SessionCore(context, std::move(source), std::move(settings)));
  WELDNN_RETURN_IF_ERROR(core->CompileIfFixed());
  return core;
}

absl::Status SessionCore::CompileIfFixed() {
  ModelSignature& signature = source_.signature;
  Guards guards;
  for (const DeclaredPort& port : signature.inputs) {
    const std::optional<TensorType> type = FixedType(port);
    if (!type) return absl::OkStatus();
    guards.push_back(Plan::Guard{*type});
  }

  absl::StatusOr<Internals::Compiled> compiled;
  absl::StatusOr<onnx::Specialization> graph = onnx::Specialization();
  if (const auto* file = std::get_if<weld::Reader>(&source_.content)) {
    WELDNN_ASSIGN_OR_RETURN(CompiledGraph loaded,
                            Internals::Load(Internals::Site(context_), *file));
    for (const Port& port : loaded.outputs())
      signature.outputs.push_back({port.name});
    ports_.emplace(signature);
    compiled = Internals::Compiled{std::move(loaded), /*was_cached=*/true};
  } else {
    bool needs_values = false;
    const auto no_value = [&](size_t /*number*/) {
      needs_values = true;
      return std::optional<Tensor>();
    };
    auto* given = std::get_if<onnx::Specialization>(&source_.content);
    graph = given != nullptr ? std::move(*given) : Specialize(guards, no_value);
    if (needs_values) return absl::OkStatus();
    WELDNN_RETURN_IF_ERROR(graph.status());
    compiled = Compile(graph->graph, /*shares=*/false);
    WELDNN_RETURN_IF_ERROR(compiled.status());
  }
  WELDNN_ASSIGN_OR_RETURN(const PlanPointer plan,
                          AddPlan(guards, *std::move(compiled), *graph));
  if (!signature.optional_inputs.empty()) return absl::OkStatus();

  // There will be no other plan.
  for (size_t i = 0; i < signature.outputs.size(); ++i)
    Settle(signature.outputs[i], plan->outputs[i].type);
  source_.content = {};
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Tensor>> SessionCore::Run(
    absl::Span<const InputView> inputs, Trace* trace) {
  WELDNN_ASSIGN_OR_RETURN(const Feed feed, ports_->Sort(inputs));
  PlanPointer plan = FindPlan(feed);
  if (!plan) {
    WELDNN_ASSIGN_OR_RETURN(plan, MakePlan(feed));
  }
  const Executable& executable = plan->executable();
  absl::Span<std::chrono::nanoseconds> step_times;
  if (trace != nullptr) {
    *trace = {plan, std::vector<std::chrono::nanoseconds>(
                        executable.program().steps.size())};
    step_times = absl::MakeSpan(trace->step_times);
  }

  Buffer workspace;
  if (plan->compiled.shares && executable.workspace_bytes() > 0) {
    WELDNN_ASSIGN_OR_RETURN(workspace,
                            BorrowWorkspace(executable.workspace_bytes()));
  }
  absl::StatusOr<Plan::Results> results = plan->Run(
      feed, absl::MakeSpan(workspace.mutable_data(), workspace.size()),
      step_times);
  if (workspace.size() > 0) {
    const ForkSafeLock lock(mutex_);
    spare_workspaces_.push_back(std::move(workspace));
  }
  WELDNN_RETURN_IF_ERROR(results.status());
  if (!results->indices.ok()) {
    if (!settings_.on_bad_index) return results->indices;
    settings_.on_bad_index(results->indices);
  }
  return std::move(results->outputs);
}

std::vector<std::shared_ptr<const Plan>> SessionCore::plans() const {
  const ForkSafeLock lock(mutex_);
  return {plans_.begin(), plans_.end()};
}

SessionCore::PlanPointer SessionCore::FindPlan(const Feed& feed) {
  const ForkSafeLock lock(mutex_);
  const auto found = std::ranges::find_if(
      plans_, [&](const PlanPointer& plan) { return plan->Serves(feed); });
  if (found == plans_.end()) return nullptr;
  plans_.splice(plans_.begin(), plans_, found);
  return plans_.front();
}

absl::StatusOr<SessionCore::PlanPointer> SessionCore::MakePlan(
    const Feed& feed) {
  // A model of one size has its plan already, so any call for it ends here.
  WELDNN_RETURN_IF_ERROR(ports_->Check(feed));

  // A compile uses all the threads, and may well make what the next one needs.
  // A mutex would be deaf to should_stop, and a fork could leave it held.
  const uint32_t generation = ProcessGeneration();
  while (compiling_in_.exchange(generation) == generation) {
    WELDNN_RETURN_IF_ERROR(CheckNotStopped());
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    if (PlanPointer plan = FindPlan(feed)) return plan;
  }
  const absl::Cleanup end_turn = [&] { compiling_in_ = 0; };
  if (PlanPointer plan = FindPlan(feed)) return plan;

  Guards guards(feed.size());
  for (size_t i = 0; i < feed.size(); ++i) {
    if (feed[i] != nullptr) guards[i] = Plan::Guard{TypeOf(*feed[i])};
  }
  std::vector<size_t> built_in;
  const auto value_of = [&](size_t number) {
    built_in.push_back(number);
    return std::optional(
        Tensor{guards[number]->type,
               Buffer({}, feed[number]->data, feed[number]->bytes)});
  };
  WELDNN_ASSIGN_OR_RETURN(const onnx::Specialization graph,
                          Specialize(guards, value_of));
  for (const size_t i : built_in) {
    WELDNN_ASSIGN_OR_RETURN(guards[i]->value,
                            Buffer::CopyOf(feed[i]->data, feed[i]->bytes));
  }
  WELDNN_ASSIGN_OR_RETURN(Internals::Compiled compiled,
                          Compile(graph.graph, /*shares=*/true));
  return AddPlan(std::move(guards), std::move(compiled), graph);
}

absl::StatusOr<onnx::Specialization> SessionCore::Specialize(
    const Guards& guards,
    absl::FunctionRef<std::optional<Tensor>(size_t)> value_of) const {
  onnx::Inputs inputs;
  for (size_t i = 0; i < guards.size(); ++i) {
    if (guards[i]) inputs.emplace_back(ports_->input(i).name, guards[i]->type);
  }
  absl::StatusOr<onnx::Specialization> graph =
      onnx::Specialize(std::get<onnx::ModelDef>(source_.content), inputs,
                       [&](const std::string& name) {
                         return value_of(*ports_->FindInput(name));
                       },
                       {.checks_indices = true, .makes_empty_outputs = true});
  WELDNN_RETURN_IF_ERROR(source_.Locate(graph.status()));
  return graph;
}

absl::StatusOr<Internals::Compiled> SessionCore::Compile(const Graph& graph,
                                                         bool shares) {
  const CompileOptions& options = settings_.options.compile;
  const auto on_progress =
      [this, caller = std::this_thread::get_id()](const Progress& progress) {
        if (std::this_thread::get_id() == caller)
          WELDNN_RETURN_IF_ERROR(CheckNotStopped());
        return settings_.on_progress ? settings_.on_progress(progress)
                                     : absl::OkStatus();
      };
  return Internals::Compile(
      Internals::Site(context_), graph,
      {.fuse = options.fuse,
       .strict = options.strict,
       .compile_threads =
           settings_.compile_threads.value_or(context_.threads()),
       .on_progress = on_progress},
      options.cache, shares ? &shared_ : nullptr);
}

absl::StatusOr<SessionCore::PlanPointer> SessionCore::AddPlan(
    Guards guards, Internals::Compiled compiled,
    const onnx::Specialization& graph) {
  Plan plan = {.guards = std::move(guards),
               .outputs = std::vector<Plan::Output>(signature().outputs.size()),
               .indices = graph.indices,
               .compiled = std::move(compiled)};
  for (const Port& port : plan.compiled.graph.inputs()) {
    WELDNN_ASSIGN_OR_RETURN(plan.inputs.emplace_back(),
                            ports_->FindInput(port.name));
  }
  // The program has them in order, but for the empty ones.
  size_t port = 0;
  for (size_t i = 0; i < plan.outputs.size(); ++i) {
    const auto empty = graph.empty_outputs.find(signature().outputs[i].name);
    if (empty != graph.empty_outputs.end()) {
      plan.outputs[i] = {empty->second};
    } else {
      plan.outputs[i] = {plan.compiled.graph.outputs()[port].type, port};
      ++port;
    }
  }

  auto added = std::make_shared<const Plan>(std::move(plan));
  PlanPointer dropped;  // Freed after the lock.
  const ForkSafeLock lock(mutex_);
  plans_.push_front(added);
  if (std::ssize(plans_) > settings_.options.max_programs) {
    dropped = std::move(plans_.back());
    plans_.pop_back();
  }
  return added;
}

absl::Status SessionCore::CheckNotStopped() const {
  const SessionOptions& options = settings_.options;
  const bool stops = options.compile.cancellation.cancelled() ||
                     (options.should_stop && options.should_stop());
  return stops ? absl::CancelledError("compiling was cancelled")
               : absl::OkStatus();
}

absl::StatusOr<Buffer> SessionCore::BorrowWorkspace(int64_t bytes) {
  Buffer spare;
  {
    const ForkSafeLock lock(mutex_);
    if (!spare_workspaces_.empty()) {
      spare = std::move(spare_workspaces_.back());
      spare_workspaces_.pop_back();
    }
  }
  if (spare.size() >= bytes) return spare;
  spare = {};
  const MemoryBudget::Scope scope(Internals::Site(context_).budget.get());
  return Buffer::Allocate(bytes);
}

}  // namespace weldnn
