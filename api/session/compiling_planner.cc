#include "api/session/compiling_planner.h"

#include <malloc.h>

#include <algorithm>
#include <thread>
#include <utility>
#include <variant>

#include "api/driver/growth.h"
#include "base/fork.h"
#include "base/status.h"

namespace weldnn {
namespace {

// For an input whose rank the model does not declare.
Dims UnnamedShape(const std::string& input, size_t rank) {
  Dims shape;
  for (size_t axis = 0; axis < rank; ++axis)
    shape.push_back(Dim::Named(NameOfAxis(input, axis)));
  return shape;
}

// In a graph, unlike an ONNX model, a name is one size.
absl::Status CheckNamesAgree(const PortTypes& inputs, const Shapes& shapes) {
  std::map<std::string, std::pair<int64_t, std::string>> first;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const auto& [name, type] = inputs[i];
    for (int axis = 0; axis < type.rank(); ++axis) {
      const Symbol* symbol = AsSymbol(type.shape[axis]);
      if (symbol == nullptr) continue;
      const int64_t size = shapes[i][axis];
      const std::string fact = DescribeSize(name, axis, symbol->name, size);
      const auto& [first_size, first_fact] =
          first.try_emplace(symbol->name, size, fact).first->second;
      if (size != first_size)
        return Invalid(fact, ", but ", first_fact,
                       ", and the two must be equal");
    }
  }
  return absl::OkStatus();
}

// The hints that a graph states, and the call's sizes for the others.
Shapes StatedHints(const PortTypes& inputs, Shapes shapes) {
  for (size_t i = 0; i < inputs.size(); ++i) {
    for (size_t axis = 0; axis < shapes[i].size(); ++axis) {
      const Symbol* symbol = AsSymbol(inputs[i].second.shape[axis]);
      if (symbol != nullptr && symbol->options.hint != 0)
        shapes[i][axis] = symbol->options.hint;
    }
  }
  return shapes;
}

// The importer knows the node that refuses a size, but not whence that came.
absl::Status WithSizes(const absl::Status& error, const PortTypes& open,
                       const Shapes& shapes) {
  const std::string sizes = DescribeSizes(open, shapes, SymbolsOf(open));
  if (sizes.empty() || !absl::IsInvalidArgument(error)) return error;
  return Invalid(error.message(), "; ", sizes);
}

std::vector<Plan::Element> SizeElements(const ModelGraph& graph,
                                        const Ports& ports) {
  std::vector<Plan::Element> all;
  for (const auto& [name, elements] : graph.size_inputs) {
    for (int64_t i = 0; i < std::ssize(elements); ++i) {
      const bool is_open = !elements[i].is_number();
      const int64_t sign = Hint(elements[i]) > 0 ? 1 : -1;
      all.push_back({*ports.FindInput(name), i, is_open,
                     is_open ? sign : elements[i].number()});
    }
  }
  return all;
}

std::vector<Traits> OutputTraits(const ModelGraph& graph) {
  std::vector<Traits> all;
  for (const auto& [name, type] : graph.ports.outputs) {
    Traits& traits = all.emplace_back();
    traits.is_bool = graph.bool_outputs.contains(name);
    for (int axis = 0; axis < type.rank(); ++axis) {
      if (type.shape[axis].is_number()) traits.fixed_axes |= 1 << axis;
    }
  }
  return all;
}

auto IndexCheck(std::vector<onnx::RunTimeIndices> uses) {
  const bool needs_sizes = std::ranges::any_of(
      uses, [](const auto& use) { return !use.sizes.is_fixed(); });
  return [uses = std::move(uses), needs_sizes](const Sizing& sizing,
                                               const int64_t* ranges) {
    Sizes sizes;
    if (needs_sizes) {
      for (const Symbol& symbol : sizing.program().open->formulas.symbols)
        sizes.emplace(symbol.name, sizing.values()[sizes.size()]);
    }
    return onnx::CheckIndexRanges(uses, ranges, sizes);
  };
}

}  // namespace

CompilingPlanner::CompilingPlanner(Context context, Source source,
                                   CompilingSettings settings,
                                   std::shared_ptr<SharedParts> shared)
    : context_(std::move(context)),
      source_(std::move(source)),
      settings_(std::move(settings)),
      shared_(std::move(shared)) {
  const auto* model = std::get_if<onnx::ModelDef>(&source_.content);
  if (model == nullptr) return;
  for (const onnx::InputDef& input : model->graph.inputs) {
    if (input.shape) shapes_.emplace(input.name, DeclaredShape(*input.shape));
  }
}

absl::StatusOr<std::optional<Plan>> CompilingPlanner::PlanIfFixed(
    const Ports& ports) {
  if (const auto* given = std::get_if<ModelGraph>(&source_.content)) {
    if (!SymbolsOf(given->ports.inputs).empty()) return std::nullopt;
    return Compile(*given, ports, /*shares=*/false);
  }
  PortTypes inputs;
  for (const DeclaredPort& port : source_.signature.inputs) {
    const auto shape = shapes_.find(port.name);
    if (!port.data_type || shape == shapes_.end() || !shape->second.is_fixed())
      return std::nullopt;
    inputs.emplace_back(port.name, ValueType(*port.data_type, shape->second));
  }
  bool needs_values = false;
  const auto no_value = [&](const std::string& /*input*/) {
    needs_values = true;
    return std::optional<Tensor>();
  };
  const absl::StatusOr<ModelGraph> graph =
      Import(std::get<onnx::ModelDef>(source_.content), inputs, no_value,
             {.checks_indices = true});
  if (needs_values) return std::nullopt;
  WELDNN_RETURN_IF_ERROR(source_.Locate(graph.status()));
  return Compile(*graph, ports, /*shares=*/false);
}

absl::StatusOr<Plan> CompilingPlanner::PlanFor(const Ports& ports,
                                               const Feed& feed,
                                               FeedTraits traits,
                                               const absl::Status& refusal) {
  Learn(ports, feed, traits);
  Shapes shapes;
  for (const InputView* view : feed) {
    if (view != nullptr) shapes.push_back(TypeOf(*view).shape);
  }
  WELDNN_ASSIGN_OR_RETURN(const PortTypes open, OpenTypes(ports, feed, shapes));

  // The model at the call's numbers has the last word on whether the call is
  // valid, and serves it if nothing else will.
  const auto at_numbers = [&] {
    return At(Fixed(open, shapes), ports, feed, /*reads_sizes=*/false);
  };
  if (!refusal.ok() && !at_numbers().ok()) return refusal;

  for (const PortTypes& inputs : Choices(open, shapes)) {
    const absl::StatusOr<Attempt> attempt =
        At(inputs, ports, feed, /*reads_sizes=*/true);
    if (!attempt.ok()) continue;
    absl::StatusOr<Plan> plan = CompileFor(*attempt, ports, feed);
    if (plan.ok()) KeepApart(open);
    if (plan.ok() || EndsCompiling(plan.status())) return plan;
  }
  const absl::StatusOr<Attempt> fixed = at_numbers();
  if (fixed.ok()) return CompileFor(*fixed, ports, feed);
  const bool is_onnx = std::holds_alternative<onnx::ModelDef>(source_.content);
  return source_.Locate(is_onnx ? WithSizes(fixed.status(), open, shapes)
                                : fixed.status());
}

std::vector<PortTypes> CompilingPlanner::Choices(const PortTypes& open,
                                                 const Shapes& shapes) {
  const PortTypes hinted = Hinted(open, shapes);
  // Even with fixed shapes, the values of its inputs may give open sizes.
  if (std::holds_alternative<onnx::ModelDef>(source_.content)) return {hinted};
  if (SymbolsOf(hinted).empty()) return {};
  const Shapes stated = StatedHints(open, shapes);
  if (has_tried_stated_hints_ || stated == shapes) return {hinted};
  // Only for a valid call, as this is tried once.
  const auto& given = std::get<ModelGraph>(source_.content);
  if (!Resize(given, Fixed(open, shapes)).ok()) return {};
  has_tried_stated_hints_ = true;
  return {Hinted(open, stated), hinted};
}

void CompilingPlanner::Learn(const Ports& ports, const Feed& feed,
                             FeedTraits traits) {
  // Open axes have this in common until they are seen to differ.
  const Dim open = Dim::Named("size");
  const ForkDelay delay;
  for (size_t i = 0; i < traits.size(); ++i) {
    onnx::InputDef& input =
        std::get<onnx::ModelDef>(source_.content).graph.inputs[i];
    if (feed[i] == nullptr || input.shape) continue;
    input.is_bool = traits[i].is_bool;
    const absl::Span<const int64_t> sizes = feed[i]->shape;
    Dims& shape = shapes_[ports.input(i).name];
    if (shape.size() != sizes.size()) shape = Shape(sizes.begin(), sizes.end());
    for (size_t axis = 0; axis < sizes.size(); ++axis) {
      const bool stays = (traits[i].fixed_axes >> axis & 1) != 0 &&
                         sizes[axis] > 0 && shape[axis] == sizes[axis];
      if (shape[axis].is_number() && !stays) shape[axis] = open;
    }
  }
}

void CompilingPlanner::KeepApart(const PortTypes& inputs) {
  const ForkDelay delay;
  for (const auto& [name, type] : inputs) {
    if (const auto known = shapes_.find(name); known != shapes_.end())
      known->second = type.shape;
  }
}

absl::StatusOr<PortTypes> CompilingPlanner::OpenTypes(
    const Ports& ports, const Feed& feed, const Shapes& shapes) const {
  if (const auto* given = std::get_if<ModelGraph>(&source_.content)) {
    WELDNN_RETURN_IF_ERROR(CheckNamesAgree(given->ports.inputs, shapes));
    return given->ports.inputs;
  }
  PortTypes inputs;
  for (size_t i = 0; i < feed.size(); ++i) {
    if (feed[i] == nullptr) continue;
    const std::string& name = ports.input(i).name;
    const auto known = shapes_.find(name);
    inputs.emplace_back(
        name, ValueType(feed[i]->data_type,
                        known != shapes_.end()
                            ? known->second
                            : UnnamedShape(name, feed[i]->shape.size())));
  }
  return Separated(std::move(inputs), shapes);
}

absl::StatusOr<CompilingPlanner::Attempt> CompilingPlanner::At(
    const PortTypes& inputs, const Ports& ports, const Feed& feed,
    bool reads_sizes) const {
  Attempt attempt;
  absl::Status copied;
  const auto value_of = [&](const std::string& name) {
    const size_t number = *ports.FindInput(name);
    attempt.built_in.push_back(number);
    const InputView& view = *feed[number];
    const absl::StatusOr<Buffer> data = Room::Of(ContentsOf(view))
                                            ? DenseCopy(ContentsOf(view))
                                            : Buffer({}, view.data, view.bytes);
    copied.Update(data.status());
    return data.ok() ? std::optional(Tensor{TypeOf(view), *data})
                     : std::nullopt;
  };
  const auto* given = std::get_if<ModelGraph>(&source_.content);
  absl::StatusOr<ModelGraph> graph =
      given != nullptr
          ? Resize(*given, inputs)
          : Import(std::get<onnx::ModelDef>(source_.content), inputs, value_of,
                   {.checks_indices = true,
                    .reads_sizes = reads_sizes,
                    .checks_guesses = may_guess_});
  // The importer would only say that it lacks the value.
  WELDNN_RETURN_IF_ERROR(copied);
  WELDNN_ASSIGN_OR_RETURN(attempt.graph, std::move(graph));
  for (const onnx::SizeInput& input : attempt.graph.size_inputs)
    std::erase(attempt.built_in, *ports.FindInput(input.name));
  return attempt;
}

absl::StatusOr<Plan> CompilingPlanner::CompileFor(const Attempt& attempt,
                                                  const Ports& ports,
                                                  const Feed& feed) {
  WELDNN_ASSIGN_OR_RETURN(
      Plan plan, Compile(attempt.graph, ports, settings_.shares_parts));
  for (const size_t number : attempt.built_in) {
    WELDNN_ASSIGN_OR_RETURN(Buffer value, DenseCopy(ContentsOf(*feed[number])));
    plan.values.emplace_back(number, std::move(value));
  }
  WELDNN_RETURN_IF_ERROR(plan.SizingOf(feed).status());
  return plan;
}

absl::StatusOr<Plan> CompilingPlanner::Compile(const ModelGraph& graph,
                                               const Ports& ports,
                                               bool shares) {
  const SessionOptions& options = settings_.session.options;
  CompilerOptions compiler = ForCompiler(options.compile);
  compiler.ports = options.grows_caches ? WithGrowths(graph) : graph.ports;
  compiler.compile_threads =
      settings_.compile_threads.value_or(context_.threads());
  compiler.on_progress =
      [&, caller = std::this_thread::get_id()](const Progress& progress) {
        if (std::this_thread::get_id() == caller)
          WELDNN_RETURN_IF_ERROR(CheckNotStopped(options));
        return settings_.on_progress ? settings_.on_progress(progress)
                                     : absl::OkStatus();
      };
  WELDNN_ASSIGN_OR_RETURN(
      Internals::Compiled compiled,
      Internals::Compile(Internals::Site(context_), graph.graph, compiler,
                         options.compile.cache,
                         shares ? shared_.get() : nullptr));
  WELDNN_ASSIGN_OR_RETURN(
      Plan plan, Plan::Of(std::move(compiled), ports,
                          SizeElements(graph, ports), compiler.ports->growths));
  // The passes leave tens of megabytes of free heap after a large graph.
  constexpr size_t kManyNodes = 1000;
  if (graph.graph.nodes.size() > kManyNodes) malloc_trim(0);
  plan.guesses = graph.guesses();
  plan.output_traits = OutputTraits(graph);
  if (!graph.indices.empty()) plan.check_indices = IndexCheck(graph.indices);
  return plan;
}

}  // namespace weldnn
