#include "tools/cli/page/folding.h"

#include <algorithm>
#include <map>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace weldnn::cli {
namespace {

// The search takes this many steps for each item.
constexpr size_t kMaxLength = 512;
// What a repeat takes beside its items.
constexpr size_t kExtraLines = 2;

bool IsNumber(std::string_view piece) { return absl::ascii_isdigit(piece[0]); }

// Numbers, and what lies between them.
std::vector<std::string_view> PiecesOf(std::string_view name) {
  std::vector<std::string_view> pieces;
  while (!name.empty()) {
    const auto end = std::ranges::find_if(
        name, [&](char c) { return absl::ascii_isdigit(c) != IsNumber(name); });
    pieces.emplace_back(name.begin(), end);
    name.remove_prefix(pieces.back().size());
  }
  return pieces;
}

}  // namespace

std::vector<Fold> FindFolds(const std::vector<std::string>& items) {
  std::map<std::string_view, size_t> numbers;
  std::vector<size_t> ids;
  for (const std::string& item : items)
    ids.push_back(numbers.try_emplace(item, numbers.size()).first->second);

  // From the end: the best fold to start at each item, and the lines from
  // there.
  const size_t size = ids.size();
  std::vector<Fold> best(size);
  std::vector<size_t> lines(size + 1);
  // By a distance, how many items on end equal the one that far behind them.
  std::vector<size_t> matches(kMaxLength + 1);
  for (size_t i = size; i-- > 0;) {
    best[i] = {i, 1, 1};
    lines[i] = 1 + lines[i + 1];
    for (size_t length = 1; length <= kMaxLength && i + length < size;
         ++length) {
      size_t& matching = matches[length];
      matching = ids[i] == ids[i + length] ? matching + 1 : 0;
      const Fold fold = {i, length, 1 + matching / length};
      const size_t folded = kExtraLines + length + lines[fold.end()];
      // In a tie a later start wins, as a model's first layer is the odd one.
      if (fold.count == 1 || folded >= lines[i]) continue;
      best[i] = fold;
      lines[i] = folded;
    }
  }
  std::vector<Fold> folds;
  for (size_t i = 0; i < size; i = best[i].end()) folds.push_back(best[i]);
  return folds;
}

std::string WithoutNumbers(const std::string& name) {
  std::string text;
  for (const std::string_view piece : PiecesOf(name))
    text += IsNumber(piece) ? "*" : piece;
  return text;
}

std::string CommonName(const std::vector<std::string>& names) {
  std::vector<std::string_view> common = PiecesOf(names[0]);
  for (const std::string& name : names) {
    const std::vector<std::string_view> pieces = PiecesOf(name);
    bool is_alike = pieces.size() == common.size();
    for (size_t i = 0; is_alike && i < pieces.size(); ++i) {
      if (pieces[i] == common[i]) continue;
      is_alike =
          IsNumber(pieces[i]) && (IsNumber(common[i]) || common[i] == "*");
      common[i] = "*";
    }
    if (!is_alike) return absl::StrCat(names.front(), " … ", names.back());
  }
  return absl::StrJoin(common, "");
}

}  // namespace weldnn::cli
