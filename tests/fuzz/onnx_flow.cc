#include "tests/fuzz/onnx_flow.h"

#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include "absl/log/check.h"
#include "base/status.h"
#include "formats/onnx/binding.h"
#include "tests/fuzz/onnx_stage.h"

namespace weldnn::fuzz {
namespace {

using onnx::Data;
using onnx::Datum;
using onnx::Flow;
using onnx::Results;

absl::Status TooMuch() { return absl::ResourceExhaustedError("too much"); }

// Checks it, and aligns its elements as a session does.
absl::Status Admit(Datum& datum) {
  constexpr size_t kMaxItems = 64;
  if (datum.sequence && datum.sequence->size() > kMaxItems) return TooMuch();
  if (datum.kind != Datum::Kind::kTensor) return absl::OkStatus();
  auto& [type, data] = datum.tensor;
  if (!IsSmall(type.shape)) return TooMuch();
  CHECK_OK(onnx::CheckLimitsAllowingEmpty(type));
  CHECK_EQ(data.size(), type.byte_size());
  WELDNN_ASSIGN_OR_RETURN(data, Buffer::CopyOf(data.data(), data.size()));
  return absl::OkStatus();
}

class Walker {
 public:
  Walker(Flow& flow, Draw& draw)
      : flow_(flow), draw_(draw), data_(flow.slots) {}

  absl::Status Walk(Data inputs) {
    for (const auto& [slot, tensor] : flow_.constants) {
      WELDNN_RETURN_IF_ERROR(
          Store({slot}, {Datum::Of(tensor, Datum::kAllAxes, tensor.is_bool)}));
    }
    return Run(flow_.main, std::move(inputs)).status();
  }

 private:
  Results Run(const Flow::Block& block, Data inputs) {
    WELDNN_RETURN_IF_ERROR(block.status);
    WELDNN_RETURN_IF_ERROR(Store(block.inputs, std::move(inputs)));
    for (const Flow::Step& step : block.steps) {
      if (--steps_left_ < 0) return TooMuch();
      WELDNN_ASSIGN_OR_RETURN(
          Data results,
          std::visit([&](const auto& action) { return Do(action, step); },
                     step.action));
      WELDNN_RETURN_IF_ERROR(Store(step.outputs, std::move(results)));
      for (const Flow::Slot slot : step.spent) data_.at(slot).reset();
    }
    Data outputs;
    for (const Flow::Slot slot : block.outputs) outputs.push_back(Read(slot));
    return outputs;
  }

  absl::Status Store(const std::vector<Flow::Slot>& slots, Data data) {
    CHECK_GE(data.size(), slots.size());
    for (size_t i = 0; i < slots.size(); ++i) {
      if (slots[i] == Flow::kNoSlot) continue;
      WELDNN_RETURN_IF_ERROR(Admit(data[i]));
      data_.at(slots[i]) = std::move(data[i]);
    }
    return absl::OkStatus();
  }

  const Datum& Read(Flow::Slot slot) const {
    const std::optional<Datum>& datum = data_.at(slot);
    CHECK(datum) << "slot " << slot << " is read, but is not set or is spent";
    return *datum;
  }

  Results Do(const Flow::RunStage& action, const Flow::Step& step) {
    onnx::ModelDef& stage = flow_.stages.at(action.stage);
    Feed feed;
    for (size_t i = 0; i < step.inputs.size(); ++i) {
      const Datum& datum = Read(step.inputs[i]);
      onnx::InputDef& input = stage.graph.inputs.at(i);
      input.is_bool = datum.is_bool;
      if (datum.kind == Datum::Kind::kTensor) {
        feed[input.name] = datum.tensor;
      } else if (!stage.graph.initializers.contains(input.name)) {
        return Invalid("'", input.name, "' must be a tensor");
      }
    }
    return RunStage(stage, feed, draw_);
  }

  Results Do(const Flow::RunRoutine& action, const Flow::Step& step) {
    std::vector<const Datum*> inputs;
    inputs.reserve(step.inputs.size());
    for (const Flow::Slot slot : step.inputs)
      inputs.push_back(slot == Flow::kNoSlot ? nullptr : &Read(slot));
    onnx::RoutineState state;
    state.share = [](int64_t tasks, auto task) {
      for (int64_t i = 0; i < tasks; ++i) task(i);
    };
    return RunRoutine(*action.routine, action.node, flow_.opset, inputs, state);
  }

  Results Do(const Flow::Branch& branch, const Flow::Step& step) {
    WELDNN_ASSIGN_OR_RETURN(const Number condition,
                            ScalarOf(Read(step.inputs.at(0))));
    return Run(condition.As<bool>() ? branch.then : branch.otherwise, {});
  }

  Results Do(const Flow::Loop& loop, const Flow::Step& step) {
    Data carried;
    for (size_t i = 2; i < step.inputs.size(); ++i)
      carried.push_back(Read(step.inputs[i]));
    const int64_t count = std::ssize(carried);
    std::vector<Data> entries(loop.stacks.size());
    for (int trip = 0; trip < 2; ++trip) {
      WELDNN_ASSIGN_OR_RETURN(const Datum number,
                              Datum::Scalar(DataType::kInt64, trip));
      WELDNN_ASSIGN_OR_RETURN(const Datum yes,
                              Datum::Scalar(DataType::kUint8, 1));
      carried.insert(carried.begin(), {number, yes});
      WELDNN_ASSIGN_OR_RETURN(const Data outputs, Run(loop.body, carried));
      CHECK_EQ(outputs.size(), 1 + count + entries.size());
      carried.assign(outputs.begin() + 1, outputs.begin() + 1 + count);
      for (size_t i = 0; i < entries.size(); ++i)
        entries[i].push_back(outputs[1 + count + i]);
    }
    for (size_t i = 0; i < entries.size(); ++i) {
      WELDNN_ASSIGN_OR_RETURN(
          carried.emplace_back(),
          Join(entries[i], loop.stacks[i].axis, /*is_new_axis=*/true));
    }
    return carried;
  }

  Flow& flow_;
  Draw& draw_;
  std::vector<std::optional<Datum>> data_;  // By their slots.
  int steps_left_ = 64;
};

}  // namespace

absl::Status RunFlow(Flow& flow, Data inputs, Draw& draw) {
  inputs.resize(flow.main.inputs.size());  // No weight is replaced.
  return Walker(flow, draw).Walk(std::move(inputs));
}

}  // namespace weldnn::fuzz
