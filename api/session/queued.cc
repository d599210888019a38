#include "api/session/queued.h"

#include <utility>

#include "api/session/start.h"
#include "base/out_of_memory.h"
#include "base/quoted.h"
#include "base/status.h"
#include "runtime/task_queue.h"

namespace weldnn {
namespace {

// The session itself knows bools as uint8.
absl::Status CheckBool(const QueuedSession::Value& value,
                       const DeclaredPort& port) {
  if (value.is_bool == port.is_bool) return absl::OkStatus();
  DeclaredPort given = Declare(port.name, value.tensor.type);
  given.is_bool = value.is_bool;
  return Invalid("input ", Quoted(port.name), " is ", DescribeType(given),
                 ", but the model takes ", DescribeType(port));
}

}  // namespace

// Each task keeps it, so it ends on the queue's thread, or once that is idle.
// Only tasks use the members other than the queue.
struct QueuedSession::State {
  absl::StatusOr<Opened> Open(absl::StatusOr<Source> source,
                              SessionOptions options) {
    WELDNN_RETURN_IF_ERROR(source.status());
    const auto* model = std::get_if<onnx::ModelDef>(&source->content);
    const int64_t bytes = model != nullptr ? model->file_bytes : 0;
    cancellation = options.compile.cancellation;
    options.should_stop = [flag = cancellation] { return flag.cancelled(); };
    WELDNN_ASSIGN_OR_RETURN(
        core, StartSession(*context, *std::move(source), {{options}}));
    return Opened{core->signature(), bytes};
  }

  absl::StatusOr<std::vector<Value>> Run(
      const std::vector<Input>& inputs) const {
    if (!core || cancellation.cancelled())
      return absl::FailedPreconditionError("the session is closed");
    const ModelSignature& signature = core->signature();
    std::vector<InputView> views;
    for (const auto& [number, value] : inputs) {
      if (number >= signature.inputs.size() + signature.optional_inputs.size())
        return Invalid("the model has no input number ", number);
      const DeclaredPort& port = core->ports().input(number);
      WELDNN_RETURN_IF_ERROR(CheckBool(value, port));
      views.push_back(ViewOf(port.name, value.tensor));
    }
    WELDNN_ASSIGN_OR_RETURN(std::vector<Tensor> tensors, core->Run(views));
    std::vector<Value> outputs;
    for (size_t i = 0; i < tensors.size(); ++i)
      outputs.push_back({std::move(tensors[i]), signature.outputs[i].is_bool});
    return outputs;
  }

  std::shared_ptr<const Context> context;
  Cancellation cancellation;
  std::unique_ptr<SessionCore> core;
  TaskQueue queue;
};

QueuedSession::QueuedSession() : state_(std::make_shared<State>()) {}

QueuedSession::~QueuedSession() {
  CatchOutOfMemory([&] { return Close([] {}); }).IgnoreError();
}

absl::Status QueuedSession::Post(std::function<void(State&)> task) {
  return state_->queue.Post(
      [state = state_, task = std::move(task)] { task(*state); },
      TaskQueue::InChild::kDrop);
}

absl::Status QueuedSession::Open(std::shared_ptr<const Context> context,
                                 std::function<absl::StatusOr<Source>()> read,
                                 SessionOptions options, Done<Opened> done) {
  return Post([context = std::move(context), read = std::move(read),
               options = std::move(options),
               done = std::move(done)](State& state) {
    state.context = context;
    done(CatchOutOfMemory([&] { return state.Open(read(), options); }));
  });
}

absl::Status QueuedSession::Run(std::vector<Input> inputs,
                                Done<std::vector<Value>> done) {
  return Post([inputs = std::move(inputs),
               done = std::move(done)](const State& state) mutable {
    auto outputs = CatchOutOfMemory([&] { return state.Run(inputs); });
    inputs.clear();  // In time for the next call to use their memory.
    done(std::move(outputs));
  });
}

absl::Status QueuedSession::Close(std::function<void()> done) {
  return Post([done = std::move(done)](State& state) {
    state.core.reset();
    state.context.reset();
    done();
  });
}

}  // namespace weldnn
