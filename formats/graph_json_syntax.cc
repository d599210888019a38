#include "formats/graph_json_syntax.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "ops/spelling.h"

namespace weldnn::json {
namespace {

// Graph JSON nests five deep. The limit spares us a tree of one list per byte.
constexpr size_t kMaxDepth = 32;

// Builds the tree from the parser's events. The library's own builder reports
// errors only by throwing, and keeps the last of repeated keys.
// NOLINTBEGIN(readability-identifier-naming): the parser calls these names.
class TreeBuilder {
 public:
  TreeBuilder(std::string_view text, Json& root) : text_(text), next_(&root) {}

  const absl::Status& status() const { return status_; }

  bool null() { return Add(nullptr); }
  bool boolean(bool value) { return Add(value); }
  // Only a token with a minus sign comes here, so 0 was written as -0.
  bool number_integer(int64_t value) {
    return value == 0 ? Add(-0.0) : Add(value);
  }
  bool number_unsigned(uint64_t value) { return Add(value); }
  bool number_float(double value, const std::string& /*token*/) {
    return Add(value);
  }
  bool string(std::string& value) { return Add(std::move(value)); }
  static bool binary(Json::binary_t& /*value*/) { return false; }
  bool start_object(size_t /*size*/) { return Open(Json::object()); }
  bool start_array(size_t /*size*/) { return Open(Json::array()); }
  bool end_object() { return Close(); }
  bool end_array() { return Close(); }

  bool key(const std::string& name) {
    if (open_.back()->contains(name)) {
      return Fail("the key ", Quoted(name), " appears twice in one object");
    }
    next_ = &(*open_.back())[name];
    return true;
  }

  bool parse_error(size_t position, const std::string& /*token*/,
                   const Json::exception& error) {
    const std::string_view before = text_.substr(0, position - 1);
    const size_t line = std::ranges::count(before, '\n') + 1;
    const size_t column = before.size() - (before.rfind('\n') + 1) + 1;
    // Python's json module writes these bare.
    const std::string_view rest = text_.substr(before.size());
    const bool is_bare =
        rest.starts_with("NaN") || rest.starts_with("Infinity");
    return Fail("not valid JSON at line ", line, ", column ", column, ": ",
                is_bare
                    ? R"("NaN", "Infinity" and "-Infinity" need their quotes)"
                    : Reason(error.what()));
  }

 private:
  // The library's message, without its preamble and the raw bytes it last read.
  static std::string_view Reason(std::string_view message) {
    if (message.find("out_of_range") < message.find(']'))
      return "a number is too large";
    message = message.substr(0, message.find("; last read"));
    const size_t dash = message.find(" - ");
    return dash == std::string_view::npos ? message : message.substr(dash + 3);
  }

  bool Add(Json value) {
    if (!open_.empty() && open_.back()->is_array())
      next_ = &open_.back()->emplace_back();
    *next_ = std::move(value);
    return true;
  }
  bool Open(Json container) {
    if (open_.size() == kMaxDepth) {
      return Fail("lists and objects nest deeper than the limit of ",
                  kMaxDepth);
    }
    Add(std::move(container));
    open_.push_back(next_);
    return true;
  }
  bool Close() {
    open_.pop_back();
    return true;
  }
  bool Fail(const auto&... parts) {
    status_ = Invalid(parts...);
    return false;
  }

  std::string_view text_;
  Json* next_;  // Where a value goes, unless it is a list's.
  std::vector<Json*> open_;
  absl::Status status_;
};
// NOLINTEND(readability-identifier-naming)

std::string Summary(const Json& json) {
  if (json.is_array()) return "a list";
  if (json.is_object()) return "an object";
  if (json.is_string()) return Quoted(json.get_ref<const std::string&>());
  return json.dump();
}

// From the leaves up, so that no Json is destroyed with others in it.
void Empty(Json& json) {
  if (auto* items = json.get_ptr<Json::array_t*>()) {
    for (Json& item : *items) Empty(item);
  } else if (auto* members = json.get_ptr<Json::object_t*>()) {
    for (auto& [key, value] : *members) Empty(value);
  }
  json.clear();
}

}  // namespace

Document::~Document() { Empty(root_); }

absl::Status Document::Parse(std::string_view text) {
  // Windows PowerShell redirects text into such files.
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"))
    return Invalid("is UTF-16 text, but JSON must be saved as UTF-8");
  TreeBuilder builder(text, root_);
  Json::sax_parse(text.begin(), text.end(), &builder);
  return builder.status();
}

absl::Status Expected(std::string_view expectation, const Json& found) {
  return Invalid("expected ", expectation, ", but found ", Summary(found));
}

absl::Status CheckKeys(const Json& json, const Keys& known) {
  if (!json.is_object()) return Expected("an object", json);
  for (const auto& [key, value] : json.get_ref<const Json::object_t&>()) {
    if (std::ranges::count(known, key) == 0)
      return UnknownName("key", key, known);
  }
  return absl::OkStatus();
}

absl::StatusOr<bool> ToBool(const Json& json) {
  if (!json.is_boolean()) return Expected("true or false", json);
  return json.get<bool>();
}

absl::StatusOr<int64_t> ToInteger(const Json& json) {
  if (!json.is_number()) return Expected("an integer", json);
  const double value = json.get<double>();
  if (value != std::trunc(value)) return Expected("an integer", json);
  if (std::abs(value) > 0x1p53) return Expected("a smaller integer", json);
  return static_cast<int64_t>(value);
}

absl::StatusOr<std::string> ToString(const Json& json) {
  if (!json.is_string()) return Expected("a string", json);
  return json.get<std::string>();
}

absl::StatusOr<std::vector<int64_t>> ToIntegers(const Json& json) {
  return ToList(json, ToInteger);
}

absl::StatusOr<std::vector<std::string>> ToStrings(const Json& json) {
  return ToList(json, ToString);
}

}  // namespace weldnn::json
