// Lays out tensors in one arena, so that those alive together do not overlap.

#ifndef WELDNN_RUNTIME_ARENA_PLANNER_H_
#define WELDNN_RUNTIME_ARENA_PLANNER_H_

#include <cstdint>
#include <vector>

#include "absl/types/span.h"

namespace weldnn {

struct Lifetime {
  int64_t bytes;
  int first_step;
  int last_step;  // Inclusive.
};

// All of these are multiples of 64.
struct ArenaPlan {
  std::vector<int64_t> offsets;  // One for each lifetime.
  int64_t bytes = 0;
  int64_t live_bytes = 0;  // The most that is alive at one step.
};

ArenaPlan PlanArena(absl::Span<const Lifetime> lifetimes);

// A plan that holds at any sizes: each tensor lies on top of those that were
// below it and alive with it.
struct Stacking {
  int tensor;
  // Clearing these clears the rest. There are at most three for each tensor, on
  // average.
  std::vector<int> supports;
};

// From the bottom up. At the sizes that were planned, it takes no more room
// than the plan. Tensors that are alive at no step are left out.
std::vector<Stacking> Stack(absl::Span<const Lifetime> lifetimes,
                            const ArenaPlan& plan);

}  // namespace weldnn

#endif  // WELDNN_RUNTIME_ARENA_PLANNER_H_
