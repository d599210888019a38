#include "weldnn/normalization.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "api/cpp/internals.h"
#include "api/driver/driver.h"
#include "api/normalization/graph.h"
#include "base/out_of_memory.h"
#include "base/status.h"
#include "runtime/timeline.h"

namespace weldnn {
namespace {

using enum PropagationKind;
using Batch = BatchNormalizationDescriptor;
using Group = GroupNormalizationDescriptor;
using LocalResponse = LocalResponseNormalizationDescriptor;

// Each choice of the sums that backward_data is given has a program of its own.
constexpr int kDiffScale = 1;
constexpr int kDiffShift = 2;
constexpr int kSumChoices = 4;

// More than any descriptor has, so that a run allocates nothing.
constexpr size_t kMaxArguments = 10;

PropagationKind KindOf(const NormalizationDescriptor& descriptor) {
  return std::visit([](const auto& d) { return d.kind; }, descriptor);
}

// Such as "batch normalization backward_data".
std::string Describe(const NormalizationDescriptor& descriptor) {
  constexpr std::array kNames = {"batch", "group", "local response"};
  constexpr std::array kKinds = {" forward_inference", " forward_training",
                                 " backward", " backward_data",
                                 " backward_weights"};
  const auto kind = static_cast<size_t>(KindOf(descriptor));
  return absl::StrCat(kNames[descriptor.index()], " normalization",
                      kind < kKinds.size() ? kKinds[kind] : "");
}

absl::Status CheckOffered(const NormalizationDescriptor& descriptor) {
  const PropagationKind kind = KindOf(descriptor);
  if (kind > kBackwardWeights) {
    return Invalid("kind is ", static_cast<int>(kind),
                   ", but must be a PropagationKind");
  }
  const auto* batch = std::get_if<Batch>(&descriptor);
  if (kind == kBackwardWeights && batch == nullptr) {
    return Invalid("only batch normalization has this propagation kind");
  }
  if (kind == kBackwardWeights && !batch->flags.use_scale &&
      !batch->flags.use_shift) {
    return Invalid(
        "there are no weights, so use_scale or use_shift must be set");
  }
  if (const auto* group = std::get_if<Group>(&descriptor);
      group != nullptr && group->flags.fuse_norm_relu) {
    return Invalid(
        "fuse_norm_relu is set, but only batch normalization has it");
  }
  return absl::OkStatus();
}

// What a forward pass and its backward pass must agree on.
auto Essentials(const Batch& d) { return std::tie(d.src, d.axis); }
auto Essentials(const Group& d) { return std::tie(d.src, d.axis, d.groups); }
auto Essentials(const LocalResponse& d) {
  return std::tie(d.src, d.axis, d.size, d.alpha, d.beta, d.k, d.region);
}

bool HasSameEssentials(const NormalizationDescriptor& a,
                       const NormalizationDescriptor& b) {
  return std::visit(
      [&]<typename Descriptor>(const Descriptor& d) {
        return Essentials(d) == Essentials(std::get<Descriptor>(b));
      },
      a);
}

bool FusesRelu(const NormalizationDescriptor& descriptor) {
  const auto* batch = std::get_if<Batch>(&descriptor);
  return batch != nullptr && batch->flags.fuse_norm_relu;
}

absl::Status CheckHint(const NormalizationDescriptor& descriptor,
                       const NormalizationDescriptor* hint) {
  if (IsForward(KindOf(descriptor))) {
    if (hint == nullptr) return absl::OkStatus();
    return Invalid("a forward hint is given, but only backward kinds take one");
  }
  if (hint != nullptr) {
    if (hint->index() != descriptor.index() || !IsForward(KindOf(*hint))) {
      return Invalid("the forward hint is ", Describe(*hint),
                     ", but must be a forward kind of this normalization");
    }
    if (!HasSameEssentials(descriptor, *hint)) {
      return Invalid("the forward hint has another src, axis, groups or ",
                     "window, but must have the same");
    }
  }
  if (FusesRelu(descriptor) &&
      (hint == nullptr || KindOf(*hint) != kForwardTraining ||
       !FusesRelu(*hint))) {
    return Invalid("fuse_norm_relu is set, so the forward hint must be a ",
                   "forward_training that has it too");
  }
  return absl::OkStatus();
}

// The sums that make a difference when a run binds them.
int UsefulSums(const NormalizationDescriptor& descriptor) {
  const auto* d = std::get_if<Batch>(&descriptor);
  if (d == nullptr || d->kind != kBackwardData || d->flags.use_global_stats) {
    return 0;
  }
  return (d->flags.use_scale ? kDiffScale : 0) |
         (d->flags.use_shift ? kDiffShift : 0);
}

bool IsOptional(PropagationKind kind, std::string_view input) {
  if (input == "scale") return kind == kBackwardWeights;
  return !IsForward(kind) &&
         (input == "shift" || input == "diff_scale" || input == "diff_shift");
}

// The workspace is opaque, so its elements may have any type.
template <typename Void>
auto CopyArguments(absl::Span<const NamedBuffer<Void>> buffers) {
  absl::InlinedVector<NamedBuffer<Void>, kMaxArguments> copy(buffers.begin(),
                                                             buffers.end());
  for (NamedBuffer<Void>& buffer : copy) {
    if (buffer.name == kWorkspaceArgument) buffer.data_type.reset();
  }
  return copy;
}

}  // namespace

struct Normalization::State {
  NormalizationDescriptor descriptor;
  std::string name;
  // By the useful sums that a run binds. All have the same ports.
  std::array<std::optional<CompiledGraph>, kSumChoices> graphs;
  std::vector<Port> inputs;
  std::vector<Port> optional_inputs;
  Buffer filler;  // Stands in for an optional input, and is never read.

  absl::Status Compile(const Context& context,
                       const NormalizationDescriptor* hint);
  absl::Status SortInputs();
};

absl::Status Normalization::State::Compile(
    const Context& context, const NormalizationDescriptor* hint) {
  const Internals::Site site(context);
  WELDNN_RETURN_IF_ERROR(CheckNotLost(site.lost));
  WELDNN_RETURN_IF_ERROR(CheckOffered(descriptor));
  WELDNN_RETURN_IF_ERROR(CheckHint(descriptor, hint));
  const CompilerOptions options = {
      .in_place = !std::holds_alternative<LocalResponse>(descriptor) &&
                  KindOf(descriptor) != kBackwardWeights,
      .compile_threads = context.threads()};
  const MemoryBudget::Scope scope(site.budget.get());
  for (int sums = 0; sums < kSumChoices; ++sums) {
    if ((sums & ~UsefulSums(descriptor)) != 0) continue;
    const Given given = {
        .diff_scale = (sums & kDiffScale) != 0,
        .diff_shift = (sums & kDiffShift) != 0,
        .local_response_workspace =
            hint != nullptr && KindOf(*hint) == kForwardTraining};
    WELDNN_ASSIGN_OR_RETURN(const Graph graph,
                            BuildNormalizationGraph(descriptor, given));
    WELDNN_ASSIGN_OR_RETURN(Internals::Compiled compiled,
                            Internals::Compile(site, graph, options));
    graphs[sums] = std::move(compiled.graph);
  }
  return SortInputs();
}

absl::Status Normalization::State::SortInputs() {
  for (const Port& port : graphs[0]->inputs()) {
    (IsOptional(KindOf(descriptor), port.name) ? optional_inputs : inputs)
        .push_back(port);
  }
  if (optional_inputs.empty()) return absl::OkStatus();
  // Each has an element for each channel.
  WELDNN_ASSIGN_OR_RETURN(
      filler, Buffer::Allocate(optional_inputs.front().type.byte_size()));
  return absl::OkStatus();
}

absl::StatusOr<Normalization> Normalization::Create(
    const Context& context, const NormalizationDescriptor& descriptor,
    const Normalization* forward_hint) {
  return CatchOutOfMemory([&]() -> absl::StatusOr<Normalization> {
    auto state = std::make_shared<State>(descriptor, Describe(descriptor));
    const NormalizationDescriptor* hint =
        forward_hint != nullptr ? &forward_hint->state_->descriptor : nullptr;
    WELDNN_RETURN_IF_ERROR(At(state->name, state->Compile(context, hint)));
    return Normalization(std::move(state));
  });
}

absl::Span<const Port> Normalization::inputs() const { return state_->inputs; }

absl::Span<const Port> Normalization::outputs() const {
  return state_->graphs[0]->outputs();
}

absl::Span<const Port> Normalization::optional_inputs() const {
  return state_->optional_inputs;
}

int64_t Normalization::workspace_bytes() const {
  for (const absl::Span<const Port> ports : {inputs(), outputs()}) {
    for (const Port& port : ports) {
      if (port.name == kWorkspaceArgument) return port.type.byte_size();
    }
  }
  return 0;
}

absl::Status Normalization::Run(absl::Span<const InputBuffer> inputs,
                                absl::Span<const OutputBuffer> outputs) const {
  const auto is_bound = [&](std::string_view name) {
    return std::ranges::count(inputs, name, &InputBuffer::name) > 0;
  };
  return CatchOutOfMemory([&] {
    auto all_inputs = CopyArguments(inputs);
    for (const Port& port : optional_inputs()) {
      if (is_bound(port.name)) continue;
      all_inputs.emplace_back(port.name, state_->filler.data(),
                              state_->filler.size());
    }
    const int sums = (is_bound("diff_scale") ? kDiffScale : 0) |
                     (is_bound("diff_shift") ? kDiffShift : 0);
    const CompiledGraph& graph =
        *state_->graphs[sums & UsefulSums(state_->descriptor)];
    return At(state_->name, graph.Run(all_inputs, CopyArguments(outputs)));
  });
}

}  // namespace weldnn
