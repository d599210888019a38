// The arguments and options of an operator that are not tensors.

#ifndef WELDNN_ATTRIBUTES_H_
#define WELDNN_ATTRIBUTES_H_

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "weldnn/dim.h"
#include "weldnn/number.h"

namespace weldnn {

// Enumerations, data types among them, are held as WebNN's strings.
using Attribute =
    std::variant<bool, int64_t, Number, std::string, std::vector<int64_t>,
                 std::vector<double>, std::vector<std::string>>;

// Such as `true`, `0.5`, `"nchw"` or `[1,1]`.
std::string ToString(const Attribute& attribute);

// Attributes by their WebNN names. The typed getters are for validated nodes,
// where the operator table has settled presence and kind.
class Attributes {
 public:
  using Map = std::map<std::string, Attribute, std::less<>>;
  using OpenMap = std::map<std::string, std::variant<Dim, Dims>, std::less<>>;

  Attributes() = default;
  Attributes(std::initializer_list<Map::value_type> entries) : map_(entries) {}

  void Set(std::string_view name, Attribute value) {
    open_.erase(std::string(name));
    map_.insert_or_assign(std::string(name), std::move(value));
  }
  // A list of integers, of which some may be open.
  void SetSizes(std::string_view name, Dims sizes);
  // One integer, which may be open.
  void SetSize(std::string_view name, Dim size);

  bool Has(std::string_view name) const {
    return map_.contains(name) || open_.contains(name);
  }
  // Each attribute is in one of these: the second if it holds an open size.
  const Map& entries() const { return map_; }
  const OpenMap& open_entries() const { return open_; }

  // These read an integer or a list of them, whether it is open or not.
  Dim Size(std::string_view name) const;
  Dims Sizes(std::string_view name) const;

  // False if it is absent.
  bool Bool(std::string_view name) const {
    return Has(name) && Get<bool>(name);
  }
  int64_t Int(std::string_view name) const { return Get<int64_t>(name); }
  Number Scalar(std::string_view name) const { return Get<Number>(name); }
  double Float(std::string_view name) const {
    return Scalar(name).As<double>();
  }
  const std::string& String(std::string_view name) const {
    return Get<std::string>(name);
  }
  const std::vector<int64_t>& Ints(std::string_view name) const {
    return Get<std::vector<int64_t>>(name);
  }
  const std::vector<double>& Floats(std::string_view name) const {
    return Get<std::vector<double>>(name);
  }
  const std::vector<std::string>& Strings(std::string_view name) const {
    return Get<std::vector<std::string>>(name);
  }

 private:
  template <typename T>
  const T& Get(std::string_view name) const {
    return std::get<T>(map_.find(name)->second);
  }

  Map map_;
  OpenMap open_;
};

}  // namespace weldnn

#endif  // WELDNN_ATTRIBUTES_H_
