#include "tools/cli/running/outputs.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/status.h"

namespace weldnn::cli {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr int64_t kMaxListedElements = 8;
// File systems allow 255 bytes, and a suffix may follow.
constexpr size_t kMaxStemLength = 240;

std::string Format(Number number) {
  return number.is_float() ? absl::StrFormat("%.6g", number.As<double>())
                           : number.ToString();
}

double Distance(Number a, Number b) {
  if (!a.is_float()) return a.As<int64_t>() == b.As<int64_t>() ? 0 : kInfinity;
  const auto x = a.As<double>();
  const auto y = b.As<double>();
  if (std::isfinite(x) && std::isfinite(y)) return std::abs(x - y);
  return x == y || (std::isnan(x) && std::isnan(y)) ? 0 : kInfinity;
}

double LargestFinite(const Tensor& tensor) {
  double largest = 0;
  for (int64_t i = tensor.type.element_count(); i-- > 0;) {
    const double magnitude = std::abs(tensor.Get(i).As<double>());
    if (std::isfinite(magnitude)) largest = std::max(largest, magnitude);
  }
  return largest;
}

// The least difference that the type can be held to: float32 subnormals may be
// flushed to zero, and float16 ones have a fixed spacing.
double Resolution(DataType type) {
  return type == DataType::kFloat16 ? 0x1p-24
                                    : std::numeric_limits<float>::min();
}

std::string Statistics(const Tensor& tensor) {
  const int64_t count = tensor.type.element_count();
  std::optional<int64_t> lowest;
  std::optional<int64_t> highest;
  const auto at = [&](int64_t i) { return tensor.Get(i).As<double>(); };
  int64_t nans = 0;
  double sum = 0;
  for (int64_t i = 0; i < count; ++i) {
    const double value = at(i);
    if (std::isnan(value)) {
      ++nans;
      continue;
    }
    sum += value;
    if (!lowest || value < at(*lowest)) lowest = i;
    if (!highest || value > at(*highest)) highest = i;
  }
  if (!lowest || !highest) return "all NaN";
  return absl::StrCat("min ", Format(tensor.Get(*lowest)), ", mean ",
                      Format(sum / static_cast<double>(count - nans)), ", max ",
                      Format(tensor.Get(*highest)), " at index ", *highest,
                      nans > 0 ? absl::StrCat(", ", nans, " NaN") : "");
}

std::string Sanitize(std::string_view name) {
  std::string stem;
  for (char c : name) {
    const bool continues_utf8 = (c & 0xc0) == 0x80;
    if (continues_utf8) continue;
    stem += absl::ascii_isalnum(c) || absl::StrContains(".-", c) ? c : '_';
  }
  return stem.substr(0, kMaxStemLength);
}

}  // namespace

absl::StatusOr<std::string> Compare(const Tensor& actual,
                                    const Tensor& expected, double tolerance) {
  const DataType type = expected.type.data_type;
  const int64_t count = expected.type.element_count();
  const double largest = LargestFinite(expected);
  const double allowed = std::max(tolerance * largest, Resolution(type));
  int64_t wrong = 0;
  int64_t worst = 0;
  double error = 0;
  for (int64_t i = 0; i < count; ++i) {
    const double distance = Distance(actual.Get(i), expected.Get(i));
    if (distance > allowed) ++wrong;
    if (distance > error) {
      error = distance;
      worst = i;
    }
  }
  if (wrong > 0) {
    return absl::InternalError(absl::StrCat(
        wrong, " of ", count, " elements differ from the reference",
        IsFloat(type) ? absl::StrFormat(" by more than %.3g", allowed) : "",
        "; element ", worst, " is ", Format(actual.Get(worst)),
        ", but should be ", Format(expected.Get(worst))));
  }
  if (largest == 0) {
    return "matches the reference, but all of it is zero or not finite";
  }
  if (error == 0) return "matches the reference exactly";
  return absl::StrFormat(
      "matches the reference within %.1e of its largest value (limit %.0e)",
      error / largest, tolerance);
}

std::string Summarize(const Tensor& tensor) {
  const int64_t count = tensor.type.element_count();
  if (count > kMaxListedElements) return Statistics(tensor);
  std::vector<std::string> elements(count);
  for (int64_t i = 0; i < count; ++i) elements[i] = Format(tensor.Get(i));
  return absl::StrCat("[", absl::StrJoin(elements, ", "), "]");
}

std::vector<std::string> FileNames(absl::Span<const Port> outputs) {
  std::vector<std::string> stems(outputs.size());
  std::set<std::string> taken;
  // Some file systems tell no capitals from small letters.
  const auto offer = [&](size_t i, const std::string& stem) {
    if (stems[i].empty() && taken.insert(absl::AsciiStrToLower(stem)).second)
      stems[i] = stem;
  };
  // A name that needs no change has the first claim, and a suffix the last.
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (Sanitize(outputs[i].name) == outputs[i].name) offer(i, outputs[i].name);
  }
  for (size_t i = 0; i < outputs.size(); ++i) {
    offer(i, Sanitize(outputs[i].name));
  }
  std::map<std::string, int> suffixes;  // How many each stem has tried.
  for (size_t i = 0; i < outputs.size(); ++i) {
    const std::string stem = Sanitize(outputs[i].name);
    while (stems[i].empty())
      offer(i, absl::StrCat(stem, "_", 2 + suffixes[stem]++));
    stems[i] += ".npy";
  }
  return stems;
}

}  // namespace weldnn::cli
