#include "graph/prim/graph.h"

#include <algorithm>

namespace weldnn::prim {

int64_t WindowAxis::max_taps() const {
  return std::ranges::max(phases, {}, &Phase::taps).taps;
}

int64_t WindowAxis::reach() const {
  const int64_t start = first();
  int64_t reach = 1;
  for (const Phase& phase : phases) {
    if (phase.taps == 0) continue;
    reach =
        std::max(reach, phase.first + (phase.taps - 1) * dilation + 1 - start);
  }
  return reach;
}

int64_t WindowAxis::first() const {
  int64_t first = INT64_MAX;
  for (const Phase& phase : phases) {
    if (phase.taps > 0) first = std::min(first, phase.first);
  }
  return first == INT64_MAX ? 0 : first;
}

}  // namespace weldnn::prim
