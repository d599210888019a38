#include "web/addon/values.h"

#include <algorithm>

#include "graph/graph.h"
#include "ops/spelling.h"

namespace weldnn::web {
namespace {

absl::Status Expect(napi_status status, std::string_view what) {
  return status == napi_ok ? absl::OkStatus() : Invalid("expected ", what);
}

std::string_view KindOf(const absl::Status& failure) {
  if (absl::IsInvalidArgument(failure)) return "invalid";
  return absl::IsFailedPrecondition(failure) ? "lost" : "other";
}

}  // namespace

absl::Status Values::Read(napi_value value, bool& result) const {
  return Expect(napi_get_value_bool(env_, value, &result), "a boolean");
}

absl::Status Values::Read(napi_value value, int64_t& result) const {
  return Expect(napi_get_value_int64(env_, value, &result), "an integer");
}

absl::Status Values::Read(napi_value value, double& result) const {
  return Expect(napi_get_value_double(env_, value, &result), "a number");
}

absl::Status Values::Read(napi_value value, Number& result) const {
  if (TypeOf(value) != napi_bigint) {
    WELDNN_ASSIGN_OR_RETURN(result, As<double>(value));
    return absl::OkStatus();
  }
  bool fits = false;
  int64_t as_signed = 0;
  napi_get_value_bigint_int64(env_, value, &as_signed, &fits);
  result = as_signed;
  if (fits) return absl::OkStatus();
  uint64_t as_unsigned = 0;
  napi_get_value_bigint_uint64(env_, value, &as_unsigned, &fits);
  result = as_unsigned;
  return fits ? absl::OkStatus() : Invalid("expected a 64-bit integer");
}

absl::Status Values::Read(napi_value value, std::string& result) const {
  size_t size = 0;
  WELDNN_RETURN_IF_ERROR(Expect(
      napi_get_value_string_utf8(env_, value, nullptr, 0, &size), "a string"));
  result.resize(size);
  return Expect(
      napi_get_value_string_utf8(env_, value, result.data(), size + 1, &size),
      "a string");
}

absl::Status Values::Read(napi_value value, DataType& result) const {
  WELDNN_ASSIGN_OR_RETURN(const auto name, As<std::string>(value));
  const std::optional<DataType> type = ParseDataType(name);
  if (!type) return Invalid("unknown data type ", Quoted(name));
  result = *type;
  return absl::OkStatus();
}

absl::Status Values::Read(napi_value value, TensorType& result) const {
  WELDNN_RETURN_IF_ERROR(Read(Member(value, "dataType"), result.data_type));
  WELDNN_RETURN_IF_ERROR(Read(Member(value, "shape"), result.shape));
  WELDNN_RETURN_IF_ERROR(CheckLimits(result));
  if (result.byte_size() <= kMaxTensorByteLength) return absl::OkStatus();
  return Invalid(ToString(result), " is larger than the limit of ",
                 kMaxTensorByteLength, " bytes for a tensor");
}

absl::Status Values::Read(napi_value value, InputType& result) const {
  WELDNN_RETURN_IF_ERROR(Read(Member(value, "dataType"), result.data_type));
  return Read(Member(value, "shape"), result.shape);
}

absl::Status Values::Read(napi_value value,
                          std::variant<int64_t, std::string>& result) const {
  return TypeOf(value) == napi_string
             ? Read(value, result.emplace<std::string>())
             : Read(value, result.emplace<int64_t>());
}

absl::Status Values::Read(napi_value value, Bytes& result) const {
  napi_typedarray_type type = napi_int8_array;
  size_t size = 0;
  void* data = nullptr;
  napi_get_typedarray_info(env_, value, &type, &size, &data, nullptr, nullptr);
  if (type != napi_uint8_array) return Invalid("expected a Uint8Array");
  result = {static_cast<const std::byte*>(data), size};
  return absl::OkStatus();
}

napi_valuetype Values::TypeOf(napi_value value) const {
  napi_valuetype type = napi_null;
  napi_typeof(env_, value, &type);
  return type;
}

absl::StatusOr<uint32_t> Values::LengthOf(napi_value array) const {
  uint32_t length = 0;
  WELDNN_RETURN_IF_ERROR(
      Expect(napi_get_array_length(env_, array, &length), "an array"));
  // A sparse array costs its sender nothing, however long it is.
  if (length <= kMaxGraphValues) return length;
  return Invalid("a list has ", length, " items, but the limit is ",
                 kMaxGraphValues);
}

napi_value Values::Element(napi_value array, uint32_t index) const {
  napi_value element = nullptr;
  napi_get_element(env_, array, index, &element);
  return element;
}

napi_value Values::Member(napi_value object, const char* name) const {
  napi_value member = nullptr;
  napi_get_named_property(env_, object, name, &member);
  return member;
}

napi_value Values::Make(std::string_view text) const {
  napi_value value = nullptr;
  napi_create_string_utf8(env_, text.data(), text.size(), &value);
  return value;
}

napi_value Values::Make(const Buffer& buffer) const {
  // Where memory runs out the constructor throws, but napi_create_arraybuffer
  // would end the process.
  napi_value global = nullptr;
  napi_get_global(env_, &global);
  napi_value size = Make(buffer.size());
  napi_value copy = nullptr;
  napi_new_instance(env_, Member(global, "ArrayBuffer"), 1, &size, &copy);
  void* data = nullptr;
  size_t room = 0;
  napi_get_arraybuffer_info(env_, copy, &data, &room);
  if (std::cmp_not_equal(room, buffer.size())) {
    napi_value ignored = nullptr;
    napi_get_and_clear_last_exception(env_, &ignored);
    return Make(absl::ResourceExhaustedError("out of memory"));
  }
  // An empty array has no address, which memcpy would require.
  std::copy_n(buffer.data(), room, static_cast<std::byte*>(data));
  return copy;
}

napi_value Values::Make(const absl::Status& status) const {
  if (!status.ok()) {
    return MakeObject({{"failure", Make(KindOf(status))},
                       {"message", Make(status.message())}});
  }
  napi_value undefined = nullptr;
  napi_get_undefined(env_, &undefined);
  return undefined;
}

napi_value Values::MakeObject(
    std::initializer_list<std::pair<const char*, napi_value>> members) const {
  napi_value object = nullptr;
  napi_create_object(env_, &object);
  for (const auto& [name, value] : members)
    napi_set_named_property(env_, object, name, value);
  return object;
}

napi_value Values::MakeNumber(int64_t number) const {
  napi_value value = nullptr;
  napi_create_int64(env_, number, &value);
  return value;
}

}  // namespace weldnn::web
