#include "api/session/plan.h"

#include <algorithm>
#include <cstring>
#include <utility>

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
  absl::InlinedVector<Buffer, 16> buffers;
  absl::InlinedVector<OutputBuffer, 16> writes;
  for (const auto& [name, type] : program.outputs) {
    Buffer& buffer = buffers.emplace_back();
    WELDNN_ASSIGN_OR_RETURN(buffer, Buffer::Allocate(type.byte_size()));
    writes.emplace_back(name, buffer.mutable_data(), buffer.size());
  }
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
