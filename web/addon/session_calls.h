// What InferenceSession and its Tensor ask of the addon. lib/session/native.cjs
// gives the JavaScript types.

#ifndef WELDNN_WEB_ADDON_SESSION_CALLS_H_
#define WELDNN_WEB_ADDON_SESSION_CALLS_H_

#include "node/node_api.h"

namespace weldnn::web {

// They go in `exports.sessions`, which is not enumerable: they read files, so
// they must not reach a page along with WebNN's.
void ExportSessionCalls(napi_env env, napi_value exports);

}  // namespace weldnn::web

#endif  // WELDNN_WEB_ADDON_SESSION_CALLS_H_
