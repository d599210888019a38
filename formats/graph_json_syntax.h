// JSON as such: parsing it, and taking values of an expected kind out of it,
// with errors in place of exceptions.

#ifndef WELDNN_FORMATS_GRAPH_JSON_SYNTAX_H_
#define WELDNN_FORMATS_GRAPH_JSON_SYNTAX_H_

#include <cstdint>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/status.h"

namespace weldnn::json {

using Json = nlohmann::json;
using Keys = std::vector<std::string_view>;

// Owns a tree. Json's own destructor allocates, and so would end the process
// when memory has run out.
class Document {
 public:
  Document() = default;
  Document(const Document&) = delete;
  Document& operator=(const Document&) = delete;
  ~Document();

  // Also refuses a repeated key, of which one value would be lost.
  absl::Status Parse(std::string_view text);

  const Json& root() const { return root_; }

 private:
  Json root_;
};

// Such as "expected a list, but found 3".
absl::Status Expected(std::string_view expectation, const Json& found);

// Fails unless `json` is an object with no keys but `known`.
absl::Status CheckKeys(const Json& json, const Keys& known);

absl::StatusOr<bool> ToBool(const Json& json);
// Takes 1.0 for 1.
absl::StatusOr<int64_t> ToInteger(const Json& json);
absl::StatusOr<std::string> ToString(const Json& json);

template <typename Convert,
          typename T = std::invoke_result_t<Convert, const Json&>::value_type>
absl::StatusOr<std::vector<T>> ToList(const Json& json, Convert convert) {
  if (!json.is_array()) return Expected("a list", json);
  std::vector<T> items;
  for (const Json& element : json) {
    absl::StatusOr<T> item = convert(element);
    if (!item.ok())
      return At(absl::StrCat("item ", items.size()), item.status());
    items.push_back(*std::move(item));
  }
  return items;
}
absl::StatusOr<std::vector<int64_t>> ToIntegers(const Json& json);
absl::StatusOr<std::vector<std::string>> ToStrings(const Json& json);

// `convert` of a member that `object` must have. An error starts with the key.
template <typename Convert>
auto Member(const Json& object, std::string_view key, const Convert& convert)
    -> decltype(convert(object)) {
  if (!object.is_object()) return Expected("an object", object);
  const auto member = object.find(key);
  if (member == object.end()) return Invalid("\"", key, "\" is missing");
  auto result = convert(*member);
  if (!result.ok()) return At(key, result.status());
  return result;
}

}  // namespace weldnn::json

#endif  // WELDNN_FORMATS_GRAPH_JSON_SYNTAX_H_
