// How messages write a name that the user gave.

#ifndef WELDNN_BASE_QUOTED_H_
#define WELDNN_BASE_QUOTED_H_

#include <cstddef>
#include <string>
#include <string_view>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"

namespace weldnn {

// Bounds both a message's length and the cost of comparing two names.
inline constexpr size_t kLongestName = 120;

// In double quotes, with control characters escaped and a long text cut short.
inline std::string Quoted(std::string_view text) {
  return absl::StrCat("\"", absl::Utf8SafeCEscape(text.substr(0, kLongestName)),
                      text.size() > kLongestName ? "...\"" : "\"");
}

}  // namespace weldnn

#endif  // WELDNN_BASE_QUOTED_H_
