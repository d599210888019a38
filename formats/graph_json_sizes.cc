#include "formats/graph_json_sizes.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "base/status.h"
#include "ops/spelling.h"

namespace weldnn {
namespace {

// They bound the time and the stack that reading takes.
constexpr size_t kMaxLength = 4096;
constexpr int kMaxDepth = 32;

bool IsWordLetter(char c) { return absl::ascii_isalnum(c) || c == '_'; }

class FormulaReader {
 public:
  FormulaReader(std::string_view text, const Symbols& symbols)
      : rest_(text), symbols_(symbols) {}

  absl::StatusOr<Dim> Read() && {
    if (rest_.size() > kMaxLength)
      return Invalid("it is longer than the limit of ", kMaxLength, " bytes");
    WELDNN_ASSIGN_OR_RETURN(Dim dim, Sum(0));
    if (!rest_.empty()) return Expected("+, -, * or /");
    if (!HasNoValue(dim)) return dim;
    return Invalid("it overflows, divides by less than 1 or is too long");
  }

 private:
  bool Take(std::string_view token) {
    rest_ = absl::StripLeadingAsciiWhitespace(rest_);
    return absl::ConsumePrefix(&rest_, token);
  }

  absl::Status Expected(std::string_view what) const {
    return Invalid("expected ", what, ", but found ",
                   rest_.empty() ? "the end" : Quoted(rest_));
  }

  absl::StatusOr<Dim> Sum(int depth) {
    WELDNN_ASSIGN_OR_RETURN(Dim sum, Term(depth));
    while (true) {
      const bool adds = Take("+");
      if (!adds && !Take("-")) return sum;
      WELDNN_ASSIGN_OR_RETURN(const Dim term, Term(depth));
      sum += adds ? term : -term;
    }
  }

  absl::StatusOr<Dim> Term(int depth) {
    WELDNN_ASSIGN_OR_RETURN(Dim term, Factor(depth));
    while (true) {
      const bool multiplies = Take("*");
      if (!multiplies && !Take("/")) return term;
      WELDNN_ASSIGN_OR_RETURN(const Dim factor, Factor(depth));
      term = multiplies ? term * factor : FloorDiv(term, factor);
    }
  }

  absl::StatusOr<Dim> SumBefore(std::string_view end, int depth) {
    WELDNN_ASSIGN_OR_RETURN(Dim sum, Sum(depth + 1));
    if (!Take(end)) return Expected(Quoted(end));
    return sum;
  }

  absl::StatusOr<Dim> Factor(int depth) {
    if (depth > kMaxDepth)
      return Invalid("it nests deeper than the limit of ", kMaxDepth);
    if (Take("-")) {
      WELDNN_ASSIGN_OR_RETURN(const Dim factor, Factor(depth + 1));
      return -factor;
    }
    if (Take("(")) return SumBefore(")", depth);
    const std::string_view word(rest_.begin(),
                                std::ranges::find_if_not(rest_, IsWordLetter));
    if (word.empty()) return Expected("a number, a name or \"(\"");
    if (absl::ascii_isdigit(word[0])) {
      int64_t number = 0;
      if (!absl::SimpleAtoi(word, &number)) return Expected("an int64");
      rest_.remove_prefix(word.size());
      return number;
    }
    rest_.remove_prefix(word.size());
    if ((word != "min" && word != "max") || !Take("(")) return Find(word);
    WELDNN_ASSIGN_OR_RETURN(const Dim a, SumBefore(",", depth));
    WELDNN_ASSIGN_OR_RETURN(const Dim b, SumBefore(")", depth));
    return word == "min" ? Min(a, b) : Max(a, b);
  }

  absl::StatusOr<Dim> Find(std::string_view name) const {
    if (const auto found = symbols_.find(name); found != symbols_.end())
      return Dim::Named(found->first, found->second);
    std::vector<std::string_view> known;
    for (const auto& [other, options] : symbols_) known.push_back(other);
    return UnknownName("dimension", name, known);
  }

  std::string_view rest_;
  const Symbols& symbols_;
};

}  // namespace

absl::Status CheckDimName(std::string_view name) {
  if (!name.empty() && !absl::ascii_isdigit(name[0]) &&
      std::ranges::all_of(name, IsWordLetter)) {
    return absl::OkStatus();
  }
  return Invalid("a dimension is named ", Quoted(name),
                 ", but a name is a letter or _, and then those or digits");
}

absl::StatusOr<Dim> NamedDim(std::string_view name, const Symbols& declared) {
  WELDNN_RETURN_IF_ERROR(CheckDimName(name));
  const auto found = declared.find(name);
  return Dim::Named(std::string(name),
                    found == declared.end() ? DimOptions() : found->second);
}

absl::StatusOr<Dim> ParseDim(std::string_view text, const Symbols& symbols) {
  absl::StatusOr<Dim> dim = FormulaReader(text, symbols).Read();
  if (!dim.ok()) return At("formula " + Quoted(text), dim.status());
  return dim;
}

}  // namespace weldnn
