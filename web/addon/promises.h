// Promises that other threads settle.

#ifndef WELDNN_WEB_ADDON_PROMISES_H_
#define WELDNN_WEB_ADDON_PROMISES_H_

#include <functional>
#include <memory>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "node/node_api.h"

namespace weldnn::web {

// They keep the event loop alive only while one of them is pending.
class Promises {
 public:
  // Gives the promise's value. It runs on JavaScript's thread, unless that or
  // this object has ended by then.
  using Outcome = std::function<napi_value()>;
  // Any thread may call it, once, at any later time.
  using Resolve = std::function<void(Outcome)>;

  explicit Promises(napi_env env);
  Promises(const Promises&) = delete;
  Promises& operator=(const Promises&) = delete;
  ~Promises();

  // Gives a promise, if `start` succeeds. Only then may it use its argument.
  absl::StatusOr<napi_value> Start(
      absl::FunctionRef<absl::Status(Resolve)> start);

 private:
  struct Channel;

  napi_env env_;
  std::shared_ptr<Channel> channel_;
};

}  // namespace weldnn::web

#endif  // WELDNN_WEB_ADDON_PROMISES_H_
