// Turns JavaScript values into C++ values, and back.
//
// lib/webnn has applied WebIDL's conversions before a value gets here. But it
// runs among a page's own scripts, so nothing is taken on trust.

#ifndef WELDNN_WEB_ADDON_VALUES_H_
#define WELDNN_WEB_ADDON_VALUES_H_

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "base/status.h"
#include "node/node_api.h"
#include "weldnn/buffer.h"
#include "weldnn/number.h"
#include "weldnn/tensor_type.h"

namespace weldnn::web {

// WebNN's maxTensorByteLength.
inline constexpr int64_t kMaxTensorByteLength = INT32_MAX;

// Of a Uint8Array. They are valid only until JavaScript runs again, which
// reading an object or an array may make it do.
using Bytes = absl::Span<const std::byte>;

// An input's descriptor. An extent is a number, a name or undefined.
struct InputType {
  DataType data_type;
  std::vector<std::optional<std::variant<int64_t, std::string>>> shape;
};

// While a thread is being terminated, any call of Node-API may fail. Then Make
// gives null, which every other call refuses in turn.
class Values {
 public:
  explicit Values(napi_env env) : env_(env) {}

  template <typename T>
  absl::StatusOr<T> As(napi_value value) const {
    T result{};
    WELDNN_RETURN_IF_ERROR(Read(value, result));
    return result;
  }

  absl::Status Read(napi_value value, bool& result) const;
  absl::Status Read(napi_value value, int64_t& result) const;
  absl::Status Read(napi_value value, double& result) const;
  absl::Status Read(napi_value value, Number& result) const;
  absl::Status Read(napi_value value, std::string& result) const;
  absl::Status Read(napi_value value, DataType& result) const;
  // From {dataType, shape}, and within the limits.
  absl::Status Read(napi_value value, TensorType& result) const;
  absl::Status Read(napi_value value, InputType& result) const;
  absl::Status Read(napi_value value,
                    std::variant<int64_t, std::string>& result) const;
  absl::Status Read(napi_value value, Bytes& result) const;
  // For a value whose type depends on another's.
  absl::Status Read(napi_value value, napi_value& result) const {
    result = value;
    return absl::OkStatus();
  }
  template <typename T>
  absl::Status Read(napi_value value, std::optional<T>& result) const {
    return TypeOf(value) == napi_undefined ? absl::OkStatus()
                                           : Read(value, result.emplace());
  }
  template <typename T>
  absl::Status Read(napi_value value, std::vector<T>& result) const {
    WELDNN_ASSIGN_OR_RETURN(const uint32_t length, LengthOf(value));
    for (uint32_t i = 0; i < length; ++i)
      WELDNN_RETURN_IF_ERROR(Read(Element(value, i), result.emplace_back()));
    return absl::OkStatus();
  }
  template <typename First, typename Second>
  absl::Status Read(napi_value value, std::pair<First, Second>& result) const {
    WELDNN_RETURN_IF_ERROR(Read(Element(value, 0), result.first));
    return Read(Element(value, 1), result.second);
  }

  napi_valuetype TypeOf(napi_value value) const;

  napi_value Make(napi_value value) const { return value; }
  napi_value Make(std::string_view text) const;
  template <std::integral T>
    requires(!std::same_as<T, bool>)
  napi_value Make(T number) const {
    return MakeNumber(number);
  }
  // An ArrayBuffer with a copy: Electron refuses memory from outside V8.
  napi_value Make(const Buffer& buffer) const;
  // Undefined, or a Failure of lib/backend.js. An exception would lose its kind
  // on the way between Electron's worlds.
  napi_value Make(const absl::Status& status) const;
  template <typename T>
  napi_value Make(const absl::StatusOr<T>& result) const {
    return result.ok() ? Make(*result) : Make(result.status());
  }
  template <typename T>
  napi_value Make(const std::vector<T>& items) const {
    napi_value array = nullptr;
    napi_create_array_with_length(env_, items.size(), &array);
    for (size_t i = 0; i < items.size(); ++i)
      napi_set_element(env_, array, i, Make(items[i]));
    return array;
  }
  template <typename First, typename Second>
  napi_value Make(const std::pair<First, Second>& pair) const {
    return Make(std::vector{Make(pair.first), Make(pair.second)});
  }
  template <typename... Types>
  napi_value Make(const std::variant<Types...>& any) const {
    return std::visit([&](const auto& held) { return Make(held); }, any);
  }
  template <typename T>
  napi_value Make(const std::optional<T>& value) const {
    return value ? Make(*value) : Make(absl::OkStatus());
  }
  napi_value MakeObject(
      std::initializer_list<std::pair<const char*, napi_value>> members) const;

 private:
  absl::StatusOr<uint32_t> LengthOf(napi_value array) const;
  napi_value Element(napi_value array, uint32_t index) const;
  napi_value Member(napi_value object, const char* name) const;
  napi_value MakeNumber(int64_t number) const;

  napi_env env_;
};

}  // namespace weldnn::web

#endif  // WELDNN_WEB_ADDON_VALUES_H_
