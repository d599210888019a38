#include "runtime/wasm/layout.h"

#include <utility>

#include "base/arithmetic.h"
#include "base/status.h"
#include "runtime/program_check.h"
#include "runtime/wasm/module.h"

namespace weldnn::wasm {

int64_t Layout::AddressOf(const Argument& argument) const {
  switch (argument.space) {
    case Argument::Space::kInput:
      return inputs[argument.index] + argument.offset;
    case Argument::Space::kOutput:
      return outputs[argument.index] + argument.offset;
    case Argument::Space::kConstant:
      return constants[argument.index] + argument.offset;
    case Argument::Space::kSymbols:  // LayOut refuses a program that has any.
    case Argument::Space::kWorkspace:
      break;
  }
  return arena + argument.offset;
}

absl::StatusOr<Layout> LayOut(const Program& program, int64_t first) {
  WELDNN_RETURN_IF_ERROR(CheckFixedForWasm(program));
  int64_t end = first;
  const auto take = [&](int64_t bytes) {
    return std::exchange(end, end + RoundUp(bytes, Buffer::kAlignment));
  };

  Layout layout;
  layout.table = take(MostArguments(program) * int64_t{sizeof(uint64_t)});
  layout.weights = end;
  for (const Buffer& constant : program.constants)
    layout.constants.push_back(take(constant.size()));
  layout.weights_end = end;
  for (const Port& port : program.inputs)
    layout.inputs.push_back(take(port.type.byte_size()));
  for (const Port& port : program.outputs)
    layout.outputs.push_back(take(port.type.byte_size()));
  layout.arena = take(program.arena_bytes);
  layout.threads = take(Layout::kStackBytes + program.scratch_bytes);

  if (end > kMaxMemoryBytes) {
    constexpr int64_t kMegabyte = 1'000'000;
    return Invalid("the model needs ", CeilDiv(end, kMegabyte),
                   " MB of memory, of which ",
                   (layout.weights_end - layout.weights) / kMegabyte,
                   " MB are weights, but WebAssembly has at most ",
                   kMaxMemoryBytes / kMegabyte, " MB");
  }
  return layout;
}

}  // namespace weldnn::wasm
