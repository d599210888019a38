// The native objects that JavaScript's stand for. It knows them by numbers,
// which unlike pointers can pass between Electron's worlds and can be checked.

#ifndef WELDNN_WEB_ADDON_OBJECTS_H_
#define WELDNN_WEB_ADDON_OBJECTS_H_

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"
#include "api/dynamic/built_graph.h"
#include "api/dynamic/recorder.h"
#include "base/status.h"
#include "weldnn/context.h"

namespace weldnn::web {

// Never used twice.
using Id = int64_t;
using NamedIds = std::vector<std::pair<std::string, Id>>;

struct Builder {
  Id context;
  dynamic::Recorder recorder;
};

using BuiltGraph = std::shared_ptr<dynamic::BuiltGraph>;

class Objects {
 public:
  using Object = std::variant<Builder, BuiltGraph, DeviceTensor>;

  Objects() = default;
  Objects(const Objects&) = delete;
  Objects& operator=(const Objects&) = delete;
  ~Objects();

  Id AddContext(Context context);
  absl::StatusOr<Id> Add(Id context, Object object);

  // What these give is valid until it is released.
  absl::StatusOr<const Context*> FindContext(Id id) const;
  template <typename T>
  absl::StatusOr<T*> Find(Id id) {
    const auto entry = entries_.find(id);
    T* object = entry == entries_.end() ? nullptr
                                        : std::get_if<T>(&entry->second.object);
    if (object == nullptr) return Invalid("it has been destroyed");
    return object;
  }

  // A context is lost, and takes its objects with it. Never waits for work.
  void Release(Id id);

  int64_t context_count() const { return std::ssize(contexts_); }
  // What the garbage collector should think that all of them hold.
  int64_t EstimateBytes() const;

 private:
  struct Entry {
    Id context;
    Object object;
  };

  Id last_id_ = 0;
  std::map<Id, Context> contexts_;
  std::map<Id, Entry> entries_;
  int64_t uncounted_bytes_ = 0;
};

}  // namespace weldnn::web

#endif  // WELDNN_WEB_ADDON_OBJECTS_H_
