#include "api/session/staged.h"

#include <algorithm>
#include <chrono>
#include <deque>
#include <random>
#include <utility>
#include <variant>
#include <vector>

#include "base/status.h"
#include "formats/onnx/routines/elements.h"
#include "runtime/timeline.h"

namespace weldnn {
namespace {

using onnx::Data;
using onnx::Datum;
using onnx::Flow;
using Clock = std::chrono::steady_clock;

// Or else a loop that never ends would take all the memory.
constexpr int64_t kMaxScannedTrips = 1 << 22;

// What all runs share.
struct Machinery {
  Flow flow;
  SessionOptions options;
  Internals::Site site;
  std::vector<std::unique_ptr<SessionCore>> stages;
  Data constants;  // By their slots.
  mutable std::deque<onnx::RoutineState> routines;
};

// Routines know nothing of a cache's room.
absl::Status MakeDense(Datum& datum) {
  const Contents elements = Contents::Of(datum.tensor);
  if (!Room::Of(elements)) return absl::OkStatus();
  WELDNN_ASSIGN_OR_RETURN(datum.tensor.data, DenseCopy(elements));
  return absl::OkStatus();
}

// One run of the flow.
class Runner {
 public:
  Runner(const Machinery& machinery, CallObserver* observer)
      : machinery_(machinery),
        observer_(observer),
        data_(machinery.flow.slots) {}

  // Takes the block's inputs out of `data`, and leaves its outputs there.
  absl::Status Run(const Flow::Block& block, Data& data) {
    WELDNN_RETURN_IF_ERROR(block.status);
    Store(block.inputs, data);
    for (const Flow::Step& step : block.steps) {
      data.clear();
      WELDNN_RETURN_IF_ERROR(
          std::visit([&](const auto& action) { return Do(action, step, data); },
                     step.action));
      Store(step.outputs, data);
      for (const Flow::Slot slot : step.spent) data_[slot] = {};
    }
    data.clear();
    for (const Flow::Slot slot : block.outputs) data.push_back(*Find(slot));
    return absl::OkStatus();
  }

 private:
  const Datum* Find(Flow::Slot slot) const {
    if (slot == Flow::kNoSlot) return nullptr;
    const Datum& constant = machinery_.constants[slot];
    return constant.kind != Datum::Kind::kNothing ? &constant : &data_[slot];
  }

  void Store(const std::vector<Flow::Slot>& slots, Data& data) {
    for (size_t i = 0; i < slots.size(); ++i) {
      if (slots[i] != Flow::kNoSlot) data_[slots[i]] = std::move(data[i]);
    }
  }

  absl::Status Do(const Flow::RunStage& action, const Flow::Step& step,
                  Data& results) {
    SessionCore& stage = *machinery_.stages[action.stage];
    const ModelSignature& signature = stage.signature();
    absl::InlinedVector<InputView, 16> views(step.inputs.size());
    absl::InlinedVector<Traits, 16> traits;
    Feed feed;
    for (size_t i = 0; i < views.size(); ++i) {
      const Datum& input = *Find(step.inputs[i]);
      const std::string& name = signature.inputs[i].name;
      const bool is_tensor = input.kind == Datum::Kind::kTensor;
      // Only a weight that the caller might have replaced can be absent.
      if (!is_tensor && !signature.inputs[i].data_type)
        return Invalid("'", name, "' must be a tensor");
      views[i] = ViewOf(name, input.tensor);
      feed.push_back(is_tensor ? &views[i] : nullptr);
      traits.push_back({input.fixed_axes, input.is_bool});
    }
    WELDNN_ASSIGN_OR_RETURN(SessionCore::Outcome outcome,
                            stage.ChooseAndRun(feed, traits, observer_));
    auto& [plan, outputs] = outcome;
    for (size_t i = 0; i < outputs.size(); ++i) {
      const auto [fixed_axes, is_bool] = plan->output_traits[i];
      results.push_back(Datum::Of(std::move(outputs[i]), fixed_axes, is_bool));
    }
    return absl::OkStatus();
  }

  absl::Status Do(const Flow::RunRoutine& action, const Flow::Step& step,
                  Data& results) {
    absl::InlinedVector<const Datum*, 8> inputs;
    for (const Flow::Slot slot : step.inputs) {
      if (slot != Flow::kNoSlot) WELDNN_RETURN_IF_ERROR(MakeDense(data_[slot]));
      inputs.push_back(Find(slot));
    }
    const auto start =
        observer_ != nullptr ? Clock::now() : Clock::time_point();
    WELDNN_ASSIGN_OR_RETURN(
        results, RunRoutine(*action.routine, action.node, machinery_.flow.opset,
                            inputs, machinery_.routines[action.state]));
    if (observer_ != nullptr)
      observer_->RanRoutine(step.place, results[0].tensor.type, start);
    return absl::OkStatus();
  }

  static absl::StatusOr<bool> Holds(const Datum& condition,
                                    const Flow::Step& step) {
    const absl::StatusOr<Number> number = ScalarOf(condition);
    if (number.ok()) return number->As<bool>();
    return At(step.place + ": the condition", number.status());
  }

  absl::Status Do(const Flow::Branch& branch, const Flow::Step& step,
                  Data& results) {
    WELDNN_ASSIGN_OR_RETURN(const bool holds,
                            Holds(*Find(step.inputs[0]), step));
    return Run(holds ? branch.then : branch.otherwise, results);
  }

  absl::StatusOr<int64_t> MostTrips(const Flow::Step& step) const {
    if (step.inputs[0] == Flow::kNoSlot) return INT64_MAX;
    const absl::StatusOr<Number> count = ScalarOf(*Find(step.inputs[0]));
    if (count.ok()) return count->CastTo(DataType::kInt64).As<int64_t>();
    return At(step.place + ": the count of trips", count.status());
  }

  absl::Status Do(const Flow::Loop& loop, const Flow::Step& step,
                  Data& results) {
    WELDNN_RETURN_IF_ERROR(loop.body.status);
    WELDNN_ASSIGN_OR_RETURN(const int64_t most, MostTrips(step));
    // The condition and the carried values.
    Data& state = results;
    WELDNN_ASSIGN_OR_RETURN(state.emplace_back(),
                            step.inputs[1] == Flow::kNoSlot
                                ? Datum::Scalar(DataType::kUint8, 1)
                                : *Find(step.inputs[1]));
    for (size_t i = 2; i < step.inputs.size(); ++i)
      state.push_back(*Find(step.inputs[i]));
    const size_t size = state.size();
    std::vector<Data> entries(loop.stacks.size());
    for (int64_t trip = 0; trip < most; ++trip) {
      WELDNN_ASSIGN_OR_RETURN(const bool goes_on, Holds(state[0], step));
      if (!goes_on) break;
      WELDNN_RETURN_IF_ERROR(CheckGoesOn());
      WELDNN_ASSIGN_OR_RETURN(Datum number,
                              Datum::Scalar(DataType::kInt64, trip));
      state.insert(state.begin(), std::move(number));
      WELDNN_RETURN_IF_ERROR(Run(loop.body, state));
      for (size_t i = 0; i < entries.size(); ++i) {
        if (size - 1 + i >= step.outputs.size() ||
            step.outputs[size - 1 + i] == Flow::kNoSlot)
          continue;
        if (trip == kMaxScannedTrips)
          return Invalid(step.place,
                         ": a scanned output is beyond the limit of ",
                         kMaxScannedTrips, " trips");
        entries[i].push_back(std::move(state[size + i]));
      }
      state.resize(size);
    }
    state.erase(state.begin());
    for (size_t i = 0; i < entries.size(); ++i) {
      absl::StatusOr<Datum> stack = Stacked(loop.stacks[i], entries[i]);
      WELDNN_RETURN_IF_ERROR(At(step.place, stack.status()));
      results.push_back(*std::move(stack));
    }
    return absl::OkStatus();
  }

  static absl::StatusOr<Datum> Stacked(const Flow::Stack& stack,
                                       Data& entries) {
    if (stack.is_reversed) std::ranges::reverse(entries);
    for (Datum& entry : entries) WELDNN_RETURN_IF_ERROR(MakeDense(entry));
    if (!entries.empty())
      return Join(entries, stack.axis, /*is_new_axis=*/true);
    // As in ONNX Runtime, a size that the body does not declare is 0.
    const DeclaredPort& entry = stack.entry;
    TensorType type = {entry.data_type.value_or(DataType::kFloat32)};
    for (const DeclaredSize& size :
         entry.shape.value_or(std::vector<DeclaredSize>()))
      type.shape.push_back(size.size.value_or(0));
    const int64_t axis =
        onnx::ResolveAxis(stack.axis, type.rank() + 1).value_or(0);
    type.shape.insert(type.shape.begin() + axis, 0);
    WELDNN_ASSIGN_OR_RETURN(Tensor none, onnx::NewTensor(type));
    return Datum::Of(std::move(none), 0, entry.is_bool);
  }

  // Asking may take a lock, such as Python's, so it is not done on each trip.
  absl::Status CheckGoesOn() {
    constexpr std::chrono::milliseconds kPatience(20);
    const Clock::time_point now = Clock::now();
    if (!asked_) asked_ = now;
    if (now - *asked_ < kPatience) return absl::OkStatus();
    asked_ = now;
    WELDNN_RETURN_IF_ERROR(CheckNotLost(machinery_.site.lost));
    const auto& should_stop = machinery_.options.should_stop;
    const bool stops = (should_stop && should_stop()) ||
                       (observer_ != nullptr && observer_->WantsStop());
    return stops ? absl::CancelledError("a loop was cancelled")
                 : absl::OkStatus();
  }

  const Machinery& machinery_;
  CallObserver* const observer_;
  Data data_;  // By their slots.
  std::optional<Clock::time_point> asked_;
};

// Kernels want their inputs aligned, which those in a file need not be.
absl::StatusOr<Tensor> CopyOf(const Tensor& tensor) {
  if (tensor.data.size() == 0) return tensor;
  WELDNN_ASSIGN_OR_RETURN(Buffer data, DenseCopy(Contents::Of(tensor)));
  return Tensor{tensor.type, std::move(data)};
}

absl::StatusOr<Datum> Borrow(const InputView& view, const DeclaredPort& port) {
  Datum datum = Datum::Of({TypeOf(view), Buffer({}, view.data, view.bytes)}, 0,
                          port.is_bool);
  for (size_t axis = 0; port.shape && axis < port.shape->size(); ++axis) {
    if ((*port.shape)[axis].size) datum.fixed_axes |= 1 << axis;
  }
  datum.is_borrowed = true;
  const int alignment = std::max(1, BitWidth(view.data_type) / 8);
  if (reinterpret_cast<uintptr_t>(view.data) % alignment == 0) return datum;
  return Invalid("input \"", port.name, "\" is misaligned: ", view.data_type,
                 " needs an address that is a multiple of ", alignment);
}

class FlowStages : public Stages {
 public:
  FlowStages(Machinery machinery, ModelSignature signature)
      : machinery_(std::move(machinery)), signature_(std::move(signature)) {}

  absl::StatusOr<std::vector<Tensor>> Run(
      const Feed& feed, CallObserver* observer) const override {
    Data data(machinery_.flow.main.inputs.size());
    for (size_t i = 0; i < feed.size(); ++i) {
      if (feed[i] == nullptr) continue;
      WELDNN_ASSIGN_OR_RETURN(data[i], Borrow(*feed[i], ports_.input(i)));
    }
    {
      const MemoryBudget::Scope scope(machinery_.site.budget.get());
      WELDNN_RETURN_IF_ERROR(
          Runner(machinery_, observer).Run(machinery_.flow.main, data));
    }
    std::vector<Tensor> outputs;
    for (const Datum& output : data) {
      if (output.kind != Datum::Kind::kTensor) {
        return onnx::Unsupported("output \"",
                                 signature_.outputs[outputs.size()].name,
                                 "\", which is no tensor,");
      }
      const auto is_twin = [&](const Tensor& other) {
        return other.data.data() == output.tensor.data.data();
      };
      const bool is_shared =
          output.is_borrowed || std::ranges::any_of(outputs, is_twin);
      WELDNN_ASSIGN_OR_RETURN(
          Tensor own, is_shared ? CopyOf(output.tensor) : output.tensor);
      outputs.push_back(std::move(own));
    }
    return outputs;
  }

  absl::Span<const std::unique_ptr<SessionCore>> all() const override {
    return machinery_.stages;
  }

 private:
  const Machinery machinery_;
  const ModelSignature signature_;
  const Ports ports_{signature_};
};

}  // namespace

absl::StatusOr<std::unique_ptr<Stages>> StartStages(
    const Context& context, Flow flow, const ModelSignature& signature,
    const std::string& name, const CompilingSettings& settings) {
  Machinery machinery = {std::move(flow), settings.session.options,
                         Internals::Site(context)};
  const auto parts = std::make_shared<SharedParts>();
  const auto commons = std::make_shared<SessionCore::Commons>(context);
  for (onnx::ModelDef& model : std::exchange(machinery.flow.stages, {})) {
    const ModelSignature own = model.signature;
    WELDNN_ASSIGN_OR_RETURN(
        machinery.stages.emplace_back(),
        SessionCore::Create(
            context, own, settings.session,
            std::make_unique<CompilingPlanner>(
                context, Source{name, own, std::move(model)}, settings, parts),
            commons));
  }
  machinery.constants.resize(machinery.flow.slots);
  for (const auto& [slot, tensor] :
       std::exchange(machinery.flow.constants, {})) {
    WELDNN_ASSIGN_OR_RETURN(const Tensor copy, CopyOf(tensor));
    machinery.constants[slot] =
        Datum::Of(copy, Datum::kAllAxes, tensor.is_bool);
    machinery.constants[slot].is_borrowed = true;
  }
  const std::optional<uint64_t> seed = machinery.options.seed;
  std::mt19937_64 seeds(seed ? *seed : std::random_device()());
  for (size_t i = 0; i < machinery.flow.routines; ++i) {
    onnx::RoutineState& state = machinery.routines.emplace_back();
    state.seed = static_cast<uint32_t>(seeds());
    state.share = [pool = machinery.site.pool](int64_t tasks, auto task) {
      pool->ParallelFor(tasks, [&](int /*thread*/, int64_t begin, int64_t end) {
        for (int64_t i = begin; i < end; ++i) task(i);
      });
    };
  }
  return std::make_unique<FlowStages>(std::move(machinery), signature);
}

}  // namespace weldnn
