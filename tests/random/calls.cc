#include "tests/random/calls.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"

namespace weldnn::test {
namespace {

constexpr size_t kCandidates = 32;

// Whole register tiles, vectors, panels, strips and blocks of every target.
constexpr auto kEdges = std::to_array<int64_t>(
    {2, 4, 6, 8, 12, 14, 16, 24, 32, 48, 64, 96, 128, 256, 1024, 2048, 4096});

}  // namespace

Calls::Calls(uint32_t seed, int64_t most_elements)
    : random_(seed), most_elements_(most_elements), all_(kCandidates) {}

std::string Calls::NextName() { return absl::StrCat("n", names_++); }

int64_t Calls::AnyEdge(int64_t hint, int64_t most) {
  std::vector<int64_t> edges = {1, hint / 2, hint, 2 * hint, 4 * hint};
  edges.insert(edges.end(), kEdges.begin(), kEdges.end());
  std::erase_if(edges, [&](int64_t edge) { return edge > most; });
  const int64_t edge = edges[random_() % edges.size()];
  // Bands have any height.
  const int64_t size = random_() % 5 == 0
                           ? 1 + random_() % std::min<int64_t>(most, 300)
                           : edge - 1 + random_() % 3;
  return std::max<int64_t>(size, 1);
}

Dim Calls::Open(int64_t size, const Dim& rest) {
  const auto room = [&](const Sizes& sizes) {
    const int64_t others = std::max<int64_t>(Evaluate(rest, sizes).value(), 1);
    return std::max<int64_t>(most_elements_ / others, 1);
  };
  DimOptions options = {.hint = size};
  if (random_() % 2 == 0)
    options.hint = random_() % 3 == 0 ? 1 : AnyEdge(size, room(all_[0]));
  // Bounds let the compiler leave code out.
  if (random_() % 6 == 0)
    options.max = std::max(size, options.hint) + random_() % 12;
  if (random_() % 6 == 0) options.min = std::min(size, options.hint);
  const std::string name = NextName();
  const std::array<int64_t, 4> firsts = {size, 1, 2, options.hint};
  for (size_t i = 0; i < all_.size(); ++i) {
    all_[i][name] = std::clamp(
        i < firsts.size() ? firsts[i] : AnyEdge(options.hint, room(all_[i])),
        options.min, options.max);
  }
  return Dim::Named(name, options);
}

Dim Calls::Alias(const Dim& formula) {
  const std::string name = NextName();
  for (Sizes& sizes : all_)
    sizes.emplace(name, Evaluate(formula, sizes).value());
  return Dim::Named(name, {.hint = std::max<int64_t>(Hint(formula), 1)});
}

bool Calls::KeepOnly(absl::FunctionRef<bool(const Sizes&)> serves) {
  if (!serves(all_[0])) return false;
  std::erase_if(all_, [&](const Sizes& sizes) { return !serves(sizes); });
  return true;
}

}  // namespace weldnn::test
