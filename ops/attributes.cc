#include "weldnn/attributes.h"

#include "ops/spelling.h"

namespace weldnn {
namespace {

std::string Text(bool value) { return value ? "true" : "false"; }
std::string Text(Number value) { return value.ToString(); }
std::string Text(int64_t value) { return Text(Number(value)); }
std::string Text(double value) { return Text(Number(value)); }
std::string Text(const std::string& value) { return Quoted(value); }

template <typename T>
std::string Text(const std::vector<T>& items) {
  std::string text;
  for (const T& item : items) text += (text.empty() ? "" : ",") + Text(item);
  return "[" + text + "]";
}

}  // namespace

std::string ToString(const Attribute& attribute) {
  return std::visit([](const auto& value) { return Text(value); }, attribute);
}

}  // namespace weldnn
