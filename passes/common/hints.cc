#include "passes/common/hints.h"

#include <algorithm>

namespace weldnn::passes {

int64_t HintedCount(const Dim& count) {
  return std::max<int64_t>(Hint(count), 1);
}

int64_t AmpleCount(const Dim& count) {
  constexpr int64_t kFew = 4;
  Symbols symbols;
  CollectSymbols(count, symbols);
  Sizes sizes;
  for (const auto& [name, options] : symbols) {
    sizes[name] =
        std::max(Hint(Dim::Named(name, options)), std::min(kFew, options.max));
  }
  return std::max(Evaluate(count, sizes).value_or(INT64_MAX),
                  HintedCount(count));
}

}  // namespace weldnn::passes
