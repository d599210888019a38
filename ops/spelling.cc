#include "ops/spelling.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "absl/strings/ascii.h"
#include "base/status.h"

namespace weldnn {
namespace {

constexpr size_t kLongestListing = 20;

// Levenshtein's, blind to case.
size_t EditDistance(std::string_view a, std::string_view b) {
  a = a.substr(0, kLongestName);
  b = b.substr(0, kLongestName);
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 0; j < b.size(); ++j) {
      const bool same =
          absl::ascii_tolower(letter) == absl::ascii_tolower(b[j]);
      const size_t best =
          std::min({diagonal + (same ? 0 : 1), row[j] + 1, row[j + 1] + 1});
      diagonal = std::exchange(row[j + 1], best);
    }
  }
  return row.back();
}

}  // namespace

std::string Alternatives(const std::vector<std::string_view>& names) {
  std::string text;
  for (size_t i = 0; i < names.size(); ++i) {
    if (i > 0) text += i + 1 == names.size() ? " or " : ", ";
    text += names[i];
  }
  return text;
}

absl::Status UnknownName(std::string_view what, std::string_view name,
                         const std::vector<std::string_view>& known) {
  const std::string fact = absl::StrCat("unknown ", what, " ", Quoted(name));
  // A name is near if at most half of it has to change.
  size_t shortest = std::min(name.size(), kLongestName) / 2 + 1;
  const std::string_view* nearest = nullptr;
  for (const std::string_view& candidate : known) {
    const size_t distance = EditDistance(name, candidate);
    if (distance < shortest) {
      shortest = distance;
      nearest = &candidate;
    }
  }
  if (nearest != nullptr) {
    return Invalid(fact, "; did you mean ", Quoted(*nearest), "?");
  }
  if (known.empty() || known.size() > kLongestListing) return Invalid(fact);
  std::vector<std::string> quoted(known.size());
  std::ranges::transform(known, quoted.begin(), Quoted);
  return Invalid(fact, "; expected ",
                 Alternatives({quoted.begin(), quoted.end()}));
}

}  // namespace weldnn
