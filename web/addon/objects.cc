#include "web/addon/objects.h"

#include <system_error>
#include <thread>

namespace weldnn::web {
namespace {

// Threads and mappings run out long before memory does. V8 collects whenever
// external memory has grown by 64 MiB, so these keep what is left uncollected
// to some dozens of threads and some hundreds of graphs.
constexpr int64_t kThreadBytes = 1 << 20;
constexpr int64_t kGraphBytes = 128 << 10;
// About what an idle helper process has to itself.
constexpr int64_t kHelperBytes = 8 << 20;

// What an object holds beside Context::used_bytes.
int64_t UncountedBytes(const Objects::Object& object) {
  return std::holds_alternative<DeviceTensor>(object) ? 0 : kGraphBytes;
}

// The end of a context waits for the kernel that it is compiling or running.
void DestroyInBackground(Context context) {
  context.Lose();
  try {
    std::thread([last = std::move(context)] {}).detach();
  } catch (const std::system_error&) {
    return;  // It has ended on this thread instead.
  }
}

}  // namespace

Objects::~Objects() {
  while (!contexts_.empty()) Release(contexts_.begin()->first);
}

Id Objects::AddContext(Context context) {
  contexts_.emplace(++last_id_, std::move(context));
  return last_id_;
}

absl::StatusOr<Id> Objects::Add(Id context, Object object) {
  WELDNN_RETURN_IF_ERROR(FindContext(context).status());
  uncounted_bytes_ += UncountedBytes(object);
  entries_.emplace(++last_id_, Entry{context, std::move(object)});
  return last_id_;
}

absl::StatusOr<const Context*> Objects::FindContext(Id id) const {
  const auto found = contexts_.find(id);
  if (found != contexts_.end()) return &found->second;
  return absl::FailedPreconditionError("the context is lost");
}

void Objects::Release(Id id) {
  if (const auto entry = entries_.extract(id)) {
    uncounted_bytes_ -= UncountedBytes(entry.mapped().object);
  } else if (const auto context = contexts_.extract(id)) {
    for (auto next = entries_.begin(); next != entries_.end();) {
      const auto& [owned_id, owned] = *next++;
      if (owned.context == id) Release(owned_id);
    }
    DestroyInBackground(std::move(context.mapped()));
  }
}

int64_t Objects::EstimateBytes() const {
  int64_t bytes = uncounted_bytes_;
  for (const auto& [id, context] : contexts_) {
    // The caller of a run is the timeline's thread, and builds have one more.
    bytes += context.used_bytes() + (context.threads() + 1) * kThreadBytes;
    if (Internals::IsIsolated(context)) bytes += kHelperBytes;
  }
  return bytes;
}

}  // namespace weldnn::web
