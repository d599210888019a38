// The addon's entry point, which makes JavaScript functions of calls.h.

#include <array>

#include "web/addon/calls.h"
#include "web/addon/exported.h"
#include "web/addon/session_calls.h"

namespace weldnn::web {

NAPI_MODULE_INIT() {
  const auto destroy = [](napi_env, void* realm, void*) {
    delete static_cast<Realm*>(realm);
  };
  napi_set_instance_data(env, new Realm(env), destroy, nullptr);
  const std::array functions = {
      Exported<Describe>("describe"),
      Exported<CreateContext>("createContext"),
      Exported<StartHelper>("startHelper"),
      Exported<Release>("release"),
      Exported<CreateTensor>("createTensor"),
      Exported<CreateConstantTensor>("createConstantTensor"),
      Exported<Write>("write"),
      Exported<Dispatch>("dispatch"),
      Exported<ComputeShapes>("computeShapes"),
      Exported<Read>("read"),
      Exported<CreateBuilder>("createBuilder"),
      Exported<Input>("input"),
      Exported<Constant>("constant"),
      Exported<ScalarConstant>("scalarConstant"),
      Exported<TensorConstant>("tensorConstant"),
      Exported<Apply>("apply"),
      Exported<Build>("build"),
  };
  napi_define_properties(env, exports, functions.size(), functions.data());
  ExportSessionCalls(env, exports);
  return exports;
}

}  // namespace weldnn::web

// With --wrap, this takes the place of the function that registers static
// destructors. process.exit() does not wait for a build, and LLVM's would pull
// its tables away from under the thread that is compiling.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int __wrap___cxa_atexit(void (*)(void*), void*, void*) { return 0; }
