// All that the addon keeps for one main thread, worker or page.

#ifndef WELDNN_WEB_ADDON_REALM_H_
#define WELDNN_WEB_ADDON_REALM_H_

#include <cstdint>
#include <utility>

#include "node/node_api.h"
#include "web/addon/holdings.h"
#include "web/addon/objects.h"
#include "web/addon/promises.h"
#include "web/addon/values.h"

namespace weldnn::web {

class Realm {
 public:
  explicit Realm(napi_env env)
      : js(env), promises(env), holdings(env), env_(env) {}
  // In a browser the collector outlives the page.
  ~Realm() { Report(0); }

  // Clients drop graphs without destroying them. The collector sees only small
  // objects, and would have no reason to run.
  void ReportMemory() { Report(objects.EstimateBytes() + holdings.bytes()); }

  const Values js;
  Promises promises;
  Objects objects;
  Holdings holdings;

 private:
  void Report(int64_t bytes) {
    const int64_t change = bytes - std::exchange(reported_bytes_, bytes);
    int64_t total = 0;
    if (change != 0) napi_adjust_external_memory(env_, change, &total);
  }

  napi_env env_;
  int64_t reported_bytes_ = 0;
};

}  // namespace weldnn::web

#endif  // WELDNN_WEB_ADDON_REALM_H_
