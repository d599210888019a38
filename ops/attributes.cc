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

void Attributes::SetSizes(std::string_view name, Dims sizes) {
  if (sizes.is_fixed()) return Set(name, sizes.numbers());
  open_.insert_or_assign(std::string(name), std::move(sizes));
  map_.erase(std::string(name));
}

void Attributes::SetSize(std::string_view name, Dim size) {
  if (size.is_number()) return Set(name, size.number());
  open_.insert_or_assign(std::string(name), std::move(size));
  map_.erase(std::string(name));
}

Dim Attributes::Size(std::string_view name) const {
  const auto open = open_.find(name);
  return open == open_.end() ? Dim(Int(name)) : std::get<Dim>(open->second);
}

Dims Attributes::Sizes(std::string_view name) const {
  const auto open = open_.find(name);
  return open == open_.end() ? Dims(Ints(name)) : std::get<Dims>(open->second);
}

}  // namespace weldnn
