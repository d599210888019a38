#include "api/session/plan.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/arithmetic.h"
#include "base/status.h"
#include "runtime/executable.h"

namespace weldnn {
namespace {

bool Holds(const std::optional<Plan::Guard>& guard, const InputView* view) {
  if (!guard || view == nullptr) return !guard && view == nullptr;
  const auto& [type, value] = *guard;
  if (view->data_type != type.data_type ||
      !std::ranges::equal(view->shape, type.shape))
    return false;
  return !value || (view->bytes == value->size() && view->data != nullptr &&
                    std::memcmp(view->data, value->data(), value->size()) == 0);
}

using Buffers = absl::InlinedVector<Buffer, 16>;

// Allocating takes longer than computing a small output does, so those share
// one block. A larger one has its own, and keeps no other alive.
absl::StatusOr<Buffers> AllocateFor(const std::vector<Port>& ports) {
  const auto share_of = [](int64_t bytes) {
    constexpr int64_t kMaxSmallBytes = 1024;
    return bytes <= kMaxSmallBytes ? RoundUp(bytes, Buffer::kAlignment) : 0;
  };
  int64_t shared_bytes = 0;
  for (const Port& port : ports)
    shared_bytes += share_of(port.type.byte_size());
  WELDNN_ASSIGN_OR_RETURN(
      const Buffer block,
      shared_bytes > 0 ? Buffer::Allocate(shared_bytes) : Buffer());
  Buffers buffers(ports.size());
  int64_t offset = 0;
  for (size_t i = 0; i < ports.size(); ++i) {
    const int64_t bytes = ports[i].type.byte_size();
    if (share_of(bytes) > 0) {
      buffers[i] = block.Slice(offset, bytes);
      offset += share_of(bytes);
    } else {
      WELDNN_ASSIGN_OR_RETURN(buffers[i], Buffer::Allocate(bytes));
    }
  }
  return buffers;
}

}  // namespace

bool Plan::Serves(const Feed& feed) const {
  return std::ranges::equal(guards, feed, Holds);
}

absl::StatusOr<Plan::Results> Plan::Run(
    const Feed& feed, absl::Span<std::byte> workspace,
    absl::Span<std::chrono::nanoseconds> step_times) const {
  const Program& program = executable().program();
  absl::InlinedVector<InputBuffer, 16> reads;
  for (const size_t number : inputs)
    reads.emplace_back(feed[number]->name, feed[number]->data,
                       feed[number]->bytes);
  WELDNN_ASSIGN_OR_RETURN(Buffers buffers, AllocateFor(program.outputs));
  absl::InlinedVector<OutputBuffer, 16> writes;
  for (Buffer& buffer : buffers)
    writes.emplace_back(program.outputs[writes.size()].name,
                        buffer.mutable_data(), buffer.size());
  WELDNN_RETURN_IF_ERROR(
      executable().Run(reads, writes, workspace, step_times));

  Results results;
  if (!indices.empty())
    results.indices = CheckIndexRanges(
        indices, reinterpret_cast<const int64_t*>(buffers.back().data()));
  results.outputs.reserve(outputs.size());
  for (const auto& [type, port] : outputs)
    results.outputs.push_back(
        {type, port ? std::move(buffers[*port]) : Buffer()});
  return results;
}

}  // namespace weldnn
