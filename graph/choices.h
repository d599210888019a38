// Turns the enumerators of weldnn/options.h into the table's strings. Internal.

#ifndef WELDNN_GRAPH_CHOICES_H_
#define WELDNN_GRAPH_CHOICES_H_

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ops/op_table.h"

namespace weldnn::internal {

using Entry = Attributes::Map::value_type;

// An enumerator is an index into the table's choices. One that was cast from
// any other number becomes a string that validation refuses.
template <typename Enum>
std::string Spell(Op op, std::string_view name, Enum value) {
  const auto& choices = InfoOf(op).FindAttribute(name)->choices;
  const auto index = static_cast<size_t>(value);
  return index < choices.size() ? std::string(choices[index])
                                : std::to_string(index);
}

template <typename Enum>
Entry Choice(Op op, const char* name, Enum value) {
  return {name, Spell(op, name, value)};
}

template <typename Enum>
Entry Choice(Op op, const char* name, const std::vector<Enum>& values) {
  std::vector<std::string> strings;
  strings.reserve(values.size());
  for (Enum value : values) strings.push_back(Spell(op, name, value));
  return {name, std::move(strings)};
}

}  // namespace weldnn::internal

#endif  // WELDNN_GRAPH_CHOICES_H_
