// What one realm's sessions and their outputs hold. JavaScript has each by a
// handle, which lets go of it when it is collected, if not before.

#ifndef WELDNN_WEB_ADDON_HOLDINGS_H_
#define WELDNN_WEB_ADDON_HOLDINGS_H_

#include <cstdint>
#include <map>
#include <memory>

#include "absl/status/statusor.h"
#include "base/status.h"
#include "node/node_api.h"
#include "weldnn/context.h"

namespace weldnn::web {

class Holdings {
 public:
  // Memory that the collector should know of. What several handles have at one
  // address, as successive caches do, counts once.
  struct Weight {
    const void* address;
    int64_t bytes;
  };

  explicit Holdings(napi_env env);
  Holdings(const Holdings&) = delete;
  Holdings& operator=(const Holdings&) = delete;
  ~Holdings() { ended_.Cancel(); }

  template <typename T>
  napi_value Hold(std::shared_ptr<T> object, Weight weight) const {
    return Hold(&kind_of<T>, std::move(object), weight);
  }
  template <typename T>
  absl::StatusOr<std::shared_ptr<T>> Find(napi_value handle) const {
    WELDNN_ASSIGN_OR_RETURN(auto object, Find(&kind_of<T>, handle));
    return std::static_pointer_cast<T>(std::move(object));
  }
  void Release(napi_value handle) const;

  int64_t bytes() const;

  // Sessions with the same number of threads share them.
  absl::StatusOr<std::shared_ptr<const Context>> ContextFor(int threads);
  // Cancelled when the realm ends.
  const Cancellation& ended() const { return ended_; }

 private:
  struct Handle;
  struct Ledger;

  // Its address stands for the type.
  template <typename T>
  static inline char kind_of = 0;

  napi_value Hold(const void* kind, std::shared_ptr<void> object,
                  Weight weight) const;
  absl::StatusOr<std::shared_ptr<void>> Find(const void* kind,
                                             napi_value handle) const;
  Handle* Unwrap(napi_value handle) const;

  napi_env env_;
  std::shared_ptr<Ledger> ledger_;  // Handles may be finalized after the realm.
  std::map<int, std::weak_ptr<const Context>> contexts_;
  Cancellation ended_;
};

}  // namespace weldnn::web

#endif  // WELDNN_WEB_ADDON_HOLDINGS_H_
