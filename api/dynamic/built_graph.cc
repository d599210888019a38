#include "api/dynamic/built_graph.h"

#include <algorithm>
#include <utility>

#include "api/driver/likely_sizes.h"
#include "api/dynamic/resolve.h"
#include "base/out_of_memory.h"
#include "base/status.h"
#include "graph/sizes.h"
#include "ops/spelling.h"
#include "runtime/executable.h"
#include "runtime/timeline.h"

namespace weldnn::dynamic {
namespace {

constexpr size_t kMaxPrograms = 64;

// The types to compile a call for, the most general first. Only the number 1
// broadcasts, and numbers alone serve any valid call.
std::vector<PortTypes> Choices(const PortTypes& inputs, const Shapes& shapes) {
  std::vector<PortTypes> choices(2, Hinted(inputs, shapes));
  for (auto& [name, type] : choices.back()) {
    std::ranges::replace_if(
        type.shape, [](const Dim& extent) { return Hint(extent) == 1; }, 1);
  }
  choices.push_back(Fixed(inputs, shapes));
  choices.erase(std::ranges::unique(choices).begin(), choices.end());
  return choices;
}

absl::StatusOr<Sizing> SizingOf(const CompiledGraph& graph,
                                const Shapes& shapes) {
  return SizingAt(Internals::ExecutableOf(graph).program(), shapes);
}

// Whether they fit the inputs' ranks, numbers and names.
absl::Status CheckShapes(const PortTypes& inputs, const Shapes& shapes,
                         int64_t max_bytes) {
  Graph graph;
  std::vector<TensorType> types;
  for (const auto& [name, type] : inputs) {
    types.push_back({type.data_type, shapes[types.size()]});
    WELDNN_RETURN_IF_ERROR(
        At("input " + Quoted(name), CheckType(types.back(), max_bytes)));
    graph.inputs.push_back({name, static_cast<ValueId>(graph.values.size())});
    graph.values.push_back({type});
  }
  return SizesOfCall(graph, types).status();
}

}  // namespace

absl::Status BuiltGraph::Build(
    const Context& context, Recipe recipe,
    std::function<void(absl::StatusOr<std::shared_ptr<BuiltGraph>>)> done) {
  auto graph =
      std::make_shared<BuiltGraph>(Internals::Site(context), std::move(recipe));
  return Internals::TimelineOf(context).PostBuild(
      [graph = std::move(graph), done = std::move(done)]() mutable {
        const absl::Status status =
            CatchOutOfMemory([&] { return graph->CompileFirst(); });
        if (status.ok()) return done(std::move(graph));
        graph.reset();  // Its weights no longer count when `done` hears of it.
        done(status);
      });
}

BuiltGraph::BuiltGraph(Internals::Site site, Recipe recipe)
    : site_(std::move(site)),
      inputs_(recipe.Inputs()),
      recipe_(std::move(recipe)) {}

absl::Status BuiltGraph::CompileFirst() {
  if (SymbolsOf(inputs_).empty()) {
    WELDNN_ASSIGN_OR_RETURN(const Graph graph, Follow(recipe_, inputs_));
    recipe_.steps = {};
    WELDNN_ASSIGN_OR_RETURN(CompiledGraph compiled, Compile(graph, nullptr));
    programs_.push_back(std::move(compiled));
    return absl::OkStatus();
  }
  const auto make = [&](const PortTypes& inputs,
                        onnx::Duties /*none*/) -> absl::StatusOr<ModelGraph> {
    WELDNN_RETURN_IF_ERROR(CheckNotLost(site_.lost));
    WELDNN_ASSIGN_OR_RETURN(Graph graph, Follow(recipe_, inputs));
    return WithOwnPorts(std::move(graph));
  };
  const absl::StatusOr<ModelGraph> likely =
      AtLikelySizes({.inputs = inputs_, .make = make});
  // Other sizes may yet be valid, and the first dispatch will name some.
  if (absl::IsInvalidArgument(likely.status())) return absl::OkStatus();
  WELDNN_RETURN_IF_ERROR(likely.status());
  return FindOrCompile(ShapesAt(likely->ports.inputs)).status();
}

absl::StatusOr<CompiledGraph> BuiltGraph::Compile(const Graph& graph,
                                                  SharedParts* shared) const {
  // With no cache: how long a build takes would tell one site what another has
  // built.
  WELDNN_ASSIGN_OR_RETURN(
      Internals::Compiled compiled,
      Internals::Compile(site_, graph,
                         {.compile_threads = site_.pool->threads()}, {},
                         shared));
  return std::move(compiled.graph);
}

absl::StatusOr<std::vector<Port>> BuiltGraph::ComputeShapes(
    const std::map<std::string, Shape>& inputs) const {
  WELDNN_ASSIGN_OR_RETURN(Call call, Check(inputs));
  return std::move(call.outputs);
}

absl::Status BuiltGraph::Dispatch(const Context& context,
                                  const NamedDeviceTensors& inputs,
                                  const NamedDeviceTensors& outputs) {
  if (recipe_.steps.empty())
    return context.Dispatch(programs_.front(), inputs, outputs);
  Timeline& timeline = Internals::TimelineOf(context);
  if (timeline.budget() != site_.budget)
    return Invalid("the graph belongs to another context");
  std::map<std::string, Shape> shapes;
  for (const auto& [name, tensor] : inputs) shapes[name] = tensor.type().shape;
  WELDNN_ASSIGN_OR_RETURN(Call call, Check(shapes));
  // Here the caller still hears of it, if there is no memory.
  if (call.choice) WELDNN_RETURN_IF_ERROR(WorkspaceFor(*call.choice).status());

  auto work = [self = shared_from_this(), shapes = std::move(call.shapes),
               found = std::move(call.choice)](auto reads,
                                               auto writes) -> absl::Status {
    WELDNN_ASSIGN_OR_RETURN(
        const Choice choice,
        found ? absl::StatusOr<Choice>(*found) : self->FindOrCompile(shapes));
    WELDNN_ASSIGN_OR_RETURN(Buffer workspace, self->WorkspaceFor(choice));
    return Internals::ExecutableOf(choice.graph)
        .Run(choice.sizing, reads, writes,
             absl::MakeSpan(workspace.mutable_data(), workspace.size()), {},
             &self->site_.lost);
  };
  return timeline.Dispatch(call.inputs, call.outputs, inputs, outputs,
                           std::move(work));
}

absl::StatusOr<BuiltGraph::Call> BuiltGraph::Check(
    const std::map<std::string, Shape>& shapes) const {
  Call call;
  for (const auto& [name, type] : inputs_) {
    const auto given = shapes.find(name);
    if (given == shapes.end())
      return Invalid("input ", Quoted(name), " is missing; it is ", type);
    call.shapes.push_back(given->second);
    call.inputs.push_back({name, {type.data_type, given->second}});
  }
  if (shapes.size() > inputs_.size()) {
    const auto stray = std::ranges::find_if(shapes, [&](const auto& entry) {
      return std::ranges::count(call.inputs, entry.first, &Port::name) == 0;
    });
    return Invalid("the graph has no input ", Quoted(stray->first));
  }
  WELDNN_RETURN_IF_ERROR(
      CheckShapes(inputs_, call.shapes, recipe_.max_tensor_bytes));

  call.choice = Find(call.shapes);
  if (call.choice) {
    for (const Port& port : call.choice->graph.outputs()) {
      call.outputs.push_back(
          {port.name, call.choice->sizing.output(call.outputs.size())});
    }
    return call;
  }
  // The recipe at the call's numbers has the last word on whether it is valid.
  const absl::StatusOr<Graph> graph =
      Follow(recipe_, Fixed(inputs_, call.shapes));
  if (!graph.ok()) {
    return At(DescribeSizes(inputs_, call.shapes, SymbolsOf(inputs_)),
              graph.status());
  }
  for (const auto& [name, type] : InterfaceOf(*graph).outputs)
    call.outputs.push_back({name, type.fixed()});
  return call;
}

std::optional<BuiltGraph::Choice> BuiltGraph::Find(const Shapes& shapes) const {
  const std::lock_guard lock(mutex_);
  for (const CompiledGraph& graph : programs_) {
    absl::StatusOr<Sizing> sizing = SizingOf(graph, shapes);
    if (sizing.ok()) return Choice{graph, *std::move(sizing)};
  }
  return std::nullopt;
}

absl::StatusOr<BuiltGraph::Choice> BuiltGraph::FindOrCompile(
    const Shapes& shapes) {
  if (std::optional<Choice> found = Find(shapes)) return *std::move(found);
  const auto compile = [&](const PortTypes& inputs) -> absl::StatusOr<Choice> {
    WELDNN_ASSIGN_OR_RETURN(const Graph graph, Follow(recipe_, inputs));
    WELDNN_ASSIGN_OR_RETURN(CompiledGraph compiled, Compile(graph, &shared_));
    WELDNN_ASSIGN_OR_RETURN(Sizing sizing, SizingOf(compiled, shapes));
    return Choice{std::move(compiled), std::move(sizing)};
  };
  absl::StatusOr<Choice> choice;
  for (const PortTypes& inputs : Choices(inputs_, shapes)) {
    choice = compile(inputs);
    if (choice.ok() || EndsCompiling(choice.status())) break;
  }
  WELDNN_RETURN_IF_ERROR(choice.status());
  std::optional<CompiledGraph> dropped;  // Freed after the lock.
  const std::lock_guard lock(mutex_);
  programs_.insert(programs_.begin(), choice->graph);
  if (programs_.size() > kMaxPrograms) {
    dropped = std::move(programs_.back());
    programs_.pop_back();
  }
  return choice;
}

absl::StatusOr<Buffer> BuiltGraph::WorkspaceFor(const Choice& choice) {
  const int64_t bytes =
      Internals::ExecutableOf(choice.graph).workspace_bytes(choice.sizing);
  const MemoryBudget::Scope scope(site_.budget.get());
  const std::lock_guard lock(mutex_);
  if (workspace_.size() < bytes) {
    workspace_ = {};  // The two need not fit under the cap together.
    WELDNN_ASSIGN_OR_RETURN(workspace_, Buffer::Allocate(bytes));
  }
  return workspace_;
}

}  // namespace weldnn::dynamic
