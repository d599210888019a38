// Makes a JavaScript function of one that takes the Realm and C++ values.

#ifndef WELDNN_WEB_ADDON_EXPORTED_H_
#define WELDNN_WEB_ADDON_EXPORTED_H_

#include <array>
#include <tuple>
#include <type_traits>

#include "base/out_of_memory.h"
#include "web/addon/realm.h"

namespace weldnn::web {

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

}  // namespace weldnn::web

#endif  // WELDNN_WEB_ADDON_EXPORTED_H_
