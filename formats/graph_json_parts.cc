#include "formats/graph_json_parts.h"

#include <algorithm>
#include <cstring>
#include <limits>

#include "absl/strings/numbers.h"
#include "base/element.h"
#include "formats/graph_json_sizes.h"
#include "formats/graph_json_syntax.h"
#include "ops/spelling.h"

namespace weldnn {
namespace {

using json::Json;

absl::StatusOr<DataType> ToDataType(const Json& json) {
  WELDNN_ASSIGN_OR_RETURN(const std::string name, json::ToString(json));
  if (const std::optional<DataType> type = ParseDataType(name)) return *type;
  std::vector<std::string_view> known(kAllDataTypes.size());
  std::ranges::transform(kAllDataTypes, known.begin(),
                         [](DataType type) { return Name(type); });
  return UnknownName("data type", name, known);
}

// A float is rounded, but an integer that would change is a mistake.
absl::StatusOr<Number> ToElement(DataType type, const Json& json) {
  WELDNN_ASSIGN_OR_RETURN(const Number number, NumberFromJson(json));
  if (IsFloat(type)) return number;
  const Number cast = number.CastTo(type);
  if (cast.As<double>() == number.As<double>() &&
      (number.is_float() || cast.As<uint64_t>() == number.As<uint64_t>())) {
    return cast;
  }
  return json::Expected(
      absl::StrCat("an integer from ", Lowest(type).ToString(), " to ",
                   Highest(type).ToString()),
      json);
}

absl::StatusOr<Tensor> Filled(const TensorType& type, Number value) {
  WELDNN_ASSIGN_OR_RETURN(Tensor tensor, Tensor::Zeros(type));
  // Two elements of any type make whole bytes, which can then be doubled.
  const int64_t seed = std::min<int64_t>(type.element_count(), 2);
  for (int64_t i = 0; i < seed; ++i) tensor.Set(i, value);
  std::byte* data = tensor.data.mutable_data();
  const int64_t size = tensor.data.size();
  for (int64_t done = BitWidth(type.data_type) / 4; done < size; done *= 2) {
    std::memcpy(data + done, data, std::min(done, size - done));
  }
  return tensor;
}

}  // namespace

absl::StatusOr<Number> NumberFromJson(const Json& json) {
  using Limits = std::numeric_limits<double>;
  if (json.is_number_float()) return json.get<double>();
  if (json.is_number_unsigned()) return json.get<uint64_t>();
  if (json.is_number_integer()) return json.get<int64_t>();
  if (json.is_string()) {
    const auto& text = json.get_ref<const std::string&>();
    if (text == "NaN") return Limits::quiet_NaN();
    if (text == "Infinity") return Limits::infinity();
    if (text == "-Infinity") return -Limits::infinity();
    if (int64_t value = 0; absl::SimpleAtoi(text, &value)) return value;
    if (uint64_t value = 0; absl::SimpleAtoi(text, &value)) return value;
  }
  return json::Expected("a number", json);
}

absl::StatusOr<TensorType> TensorTypeFromJson(const Json& json) {
  TensorType type;
  WELDNN_ASSIGN_OR_RETURN(type.data_type,
                          json::Member(json, "dataType", ToDataType));
  WELDNN_ASSIGN_OR_RETURN(type.shape,
                          json::Member(json, "shape", json::ToIntegers));
  WELDNN_RETURN_IF_ERROR(CheckLimits(type));
  return type;
}

absl::StatusOr<ValueType> InputTypeFromJson(const Json& json,
                                            const Symbols& declared) {
  const auto to_extent = [&](const Json& item) -> absl::StatusOr<Dim> {
    if (!item.is_string()) return json::ToInteger(item);
    return NamedDim(item.get_ref<const std::string&>(), declared);
  };
  ValueType type;
  WELDNN_ASSIGN_OR_RETURN(type.data_type,
                          json::Member(json, "dataType", ToDataType));
  WELDNN_ASSIGN_OR_RETURN(type.shape,
                          json::Member(json, "shape", [&](const Json& list) {
                            return json::ToList(list, to_extent);
                          }));
  WELDNN_RETURN_IF_ERROR(type.CheckLimits());
  return type;
}

absl::StatusOr<DimOptions> DimOptionsFromJson(const Json& json) {
  WELDNN_RETURN_IF_ERROR(json::CheckKeys(json, {"min", "max", "hint"}));
  DimOptions options;
  for (const auto& [key, place] :
       {std::pair("min", &options.min), std::pair("max", &options.max),
        std::pair("hint", &options.hint)}) {
    if (!json.contains(key)) continue;
    WELDNN_ASSIGN_OR_RETURN(*place, json::Member(json, key, json::ToInteger));
  }
  return options;
}

absl::StatusOr<Tensor> TensorFromJson(const TensorType& type,
                                      const Json& data) {
  if (!data.is_array()) {
    WELDNN_ASSIGN_OR_RETURN(const Number value,
                            ToElement(type.data_type, data));
    return Filled(type, value);
  }
  const int64_t count = type.element_count();
  if (std::ssize(data) != count) {
    return Invalid("the list has ", data.size(), " elements, but ",
                   ToString(type), " needs ", count);
  }
  WELDNN_ASSIGN_OR_RETURN(Tensor tensor, Tensor::Zeros(type));
  for (int64_t i = 0; i < count; ++i) {
    const absl::StatusOr<Number> value = ToElement(type.data_type, data[i]);
    if (!value.ok()) return At(absl::StrCat("item ", i), value.status());
    tensor.Set(i, *value);
  }
  return tensor;
}

}  // namespace weldnn
