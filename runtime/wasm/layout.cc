#include "runtime/wasm/layout.h"

#include <algorithm>
#include <utility>

#include "base/arithmetic.h"
#include "base/file.h"
#include "base/status.h"
#include "runtime/wasm/module.h"

namespace weldnn::wasm {
namespace {

int64_t Padded(int64_t bytes) { return RoundUp(bytes, Buffer::kAlignment); }

int64_t RunBytes(const Program& program) {
  int64_t bytes = program.arena_bytes;
  for (const auto* ports : {&program.inputs, &program.outputs}) {
    for (const Port& port : *ports) bytes += Padded(port.type.byte_size());
  }
  return bytes;
}

}  // namespace

int64_t Layout::AddressOf(const Buffer& constant) const {
  return addresses.at(AsText(constant));
}

absl::StatusOr<Layout> LayOut(const Plan& plan, int64_t first) {
  int64_t end = first;
  const auto take = [&](int64_t bytes) {
    return std::exchange(end, end + Padded(bytes));
  };
  int64_t arguments = 0;
  int64_t symbols = 0;
  for (const Variant& variant : plan.variants) {
    const Program& program = variant.program;
    arguments = std::max(arguments, MostArguments(program));
    if (program.open)
      symbols = std::max(symbols, std::ssize(program.open->formulas.symbols));
  }

  Layout layout;
  layout.table = take(arguments * int64_t{sizeof(uint64_t)});
  layout.symbols = take(symbols * int64_t{sizeof(int64_t)});
  layout.weights = end;
  const auto add = [&](const Buffer& constant) {
    if (!layout.addresses.try_emplace(AsText(constant), end).second) return;
    layout.constants.push_back(AsText(constant));
    take(constant.size());
  };
  for (const Variant& variant : plan.variants)
    std::ranges::for_each(variant.program.constants, add);
  for (const auto& [slot, tensor] : plan.constants) add(tensor.data);
  layout.heap = end;

  if (plan.is_fixed()) {
    layout.run_bytes = RunBytes(plan.variants[0].program);
    layout.thread_bytes += plan.variants[0].program.scratch_bytes;
  }
  end += layout.run_bytes + layout.thread_bytes;
  if (end > kMaxMemoryBytes) {
    constexpr int64_t kMegabyte = 1'000'000;
    return Invalid("the model needs ", CeilDiv(end, kMegabyte),
                   " MB of memory, of which ",
                   (layout.heap - layout.weights) / kMegabyte,
                   " MB are weights, but WebAssembly has at most ",
                   kMaxMemoryBytes / kMegabyte, " MB");
  }
  return layout;
}

}  // namespace weldnn::wasm
