// The addon's entry point, which makes JavaScript functions of calls.h.

#include <array>
#include <tuple>
#include <type_traits>

#include "base/out_of_memory.h"
#include "web/addon/calls.h"

namespace weldnn::web {
namespace {

// Reads the arguments from left to right, by the types that `function` takes.
template <typename Result, typename... Parameters>
Result Invoke(Result (*function)(Realm&, Parameters...), Realm& realm,
              napi_env env, napi_callback_info info) {
  std::array<napi_value, sizeof...(Parameters)> values = {};
  size_t count = values.size();
  napi_get_cb_info(env, info, &count, values.data(), nullptr, nullptr);
  return std::apply(
      [&](auto&&... arguments) -> Result {
        absl::Status status;
        [[maybe_unused]] size_t next = 0;
        (status.Update(realm.js.Read(values[next++], arguments)), ...);
        if (!status.ok()) return status;
        return function(realm, arguments...);
      },
      std::tuple<std::remove_cvref_t<Parameters>...>());
}

template <auto kFunction>
napi_property_descriptor Exported(const char* name) {
  const auto call = [](napi_env env, napi_callback_info info) {
    void* data = nullptr;
    napi_get_instance_data(env, &data);
    Realm& realm = *static_cast<Realm*>(data);
    const auto result =
        CatchOutOfMemory([&] { return Invoke(kFunction, realm, env, info); });
    realm.ReportMemory();
    return realm.js.Make(result);
  };
  return {.utf8name = name, .method = call, .attributes = napi_enumerable};
}

}  // namespace

NAPI_MODULE_INIT() {
  const auto destroy = [](napi_env, void* realm, void*) {
    delete static_cast<Realm*>(realm);
  };
  napi_set_instance_data(env, new Realm(env), destroy, nullptr);
  const std::array functions = {
      Exported<Describe>("describe"),
      Exported<CreateContext>("createContext"),
      Exported<Release>("release"),
      Exported<CreateTensor>("createTensor"),
      Exported<CreateConstantTensor>("createConstantTensor"),
      Exported<Write>("write"),
      Exported<Dispatch>("dispatch"),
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
  return exports;
}

}  // namespace weldnn::web

// With --wrap, this takes the place of the function that registers static
// destructors. process.exit() does not wait for a build, and LLVM's would pull
// its tables away from under the thread that is compiling.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int __wrap___cxa_atexit(void (*)(void*), void*, void*) { return 0; }
