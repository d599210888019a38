#include "tools/cli/runner.h"

#include <utility>

#include "base/status.h"
#include "tools/cli/seeded.h"
#include "tools/cli/timing.h"

namespace weldnn::cli {

absl::StatusOr<Runner> Runner::Create(const Model& model,
                                      const CompilerFlags& compiler) {
  const Stopwatch stopwatch;
  WELDNN_ASSIGN_OR_RETURN(
      const Context context,
      Context::Create({.threads = compiler.options.threads}));
  WELDNN_ASSIGN_OR_RETURN(Internals::Compiled compiled,
                          Prepare(context, model, compiler));
  Runner runner(std::move(compiled), stopwatch.ms());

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
  for (const Port& port : runner.program().outputs) {
    Tensor& tensor = runner.outputs_.emplace_back();
    WELDNN_ASSIGN_OR_RETURN(tensor, Tensor::Zeros(port.type));
    runner.output_buffers_.emplace_back(port.name, tensor.data.mutable_data(),
                                        tensor.data.size());
  }
  return runner;
}

}  // namespace weldnn::cli
