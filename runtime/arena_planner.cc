#include "runtime/arena_planner.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <numeric>
#include <optional>
#include <set>
#include <tuple>
#include <utility>

#include "base/arithmetic.h"
#include "weldnn/buffer.h"

namespace weldnn {
namespace {

// Placing every tensor once costs a visit to each tensor and to each of its
// conflicts. This many visits in all keep planning to a fraction of a second.
constexpr int64_t kVisitBudget = 2'000'000;
// More retries of one order seldom find anything.
constexpr int kMaxRetries = 32;

using Lifetimes = std::vector<Lifetime>;
using Offsets = std::vector<int64_t>;
using Order = std::vector<int>;
// For each tensor, the others that are alive at some step with it.
using Conflicts = std::vector<std::vector<int>>;

// The indices of `lifetimes` by rising key.
template <typename Key>
Order OrderBy(const Lifetimes& lifetimes, Key key) {
  Order order(lifetimes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int i) { return key(lifetimes[i]); });
  return order;
}

Order OrderOfBirth(const Lifetimes& lifetimes) {
  return OrderBy(lifetimes, [](const Lifetime& lifetime) {
    return std::pair(lifetime.first_step, -lifetime.bytes);
  });
}

// Calls `born` for each tensor in turn, and `died` for the ones that end before
// it starts.
template <typename Born, typename Died>
void Sweep(const Lifetimes& lifetimes, Born born, Died died) {
  const Order deaths = OrderBy(
      lifetimes, [](const Lifetime& lifetime) { return lifetime.last_step; });
  auto next = deaths.begin();
  for (int i : OrderOfBirth(lifetimes)) {
    while (lifetimes[*next].last_step < lifetimes[i].first_step) died(*next++);
    born(i);
  }
}

struct Census {
  int64_t live_bytes = 0;
  int64_t conflicts = 0;  // Pairs of tensors that are alive together.
};

Census TakeCensus(const Lifetimes& lifetimes) {
  Census census;
  int64_t bytes = 0;
  int64_t alive = 0;
  Sweep(
      lifetimes,
      [&](int i) {
        bytes += lifetimes[i].bytes;
        census.live_bytes = std::max(census.live_bytes, bytes);
        census.conflicts += alive++;
      },
      [&](int i) {
        bytes -= lifetimes[i].bytes;
        --alive;
      });
  return census;
}

Conflicts FindConflicts(const Lifetimes& lifetimes) {
  Conflicts conflicts(lifetimes.size());
  std::vector<int> alive;
  Sweep(
      lifetimes,
      [&](int i) {
        conflicts[i] = alive;
        for (int other : alive) conflicts[other].push_back(i);
        alive.push_back(i);
      },
      [&](int i) { std::erase(alive, i); });
  return conflicts;
}

// A best-fit allocator of an endless address space.
class Heap {
 public:
  Heap() { Add(0, INT64_MAX); }

  int64_t Allocate(int64_t bytes) {
    const auto [size, offset] = *by_size_.lower_bound({bytes, 0});
    Remove(by_offset_.find(offset));
    if (size > bytes) Add(offset + bytes, size - bytes);
    return offset;
  }

  void Free(int64_t offset, int64_t bytes) {
    auto next = by_offset_.upper_bound(offset);
    if (next->first == offset + bytes) {
      bytes += next->second;
      next = Remove(next);
    }
    if (next != by_offset_.begin()) {
      const auto previous = std::prev(next);
      if (previous->first + previous->second == offset) {
        offset = previous->first;
        bytes += previous->second;
        Remove(previous);
      }
    }
    Add(offset, bytes);
  }

 private:
  using Gaps = std::map<int64_t, int64_t>;

  void Add(int64_t offset, int64_t bytes) {
    by_offset_.emplace(offset, bytes);
    by_size_.emplace(bytes, offset);
  }
  Gaps::iterator Remove(Gaps::iterator gap) {
    by_size_.erase({gap->second, gap->first});
    return by_offset_.erase(gap);
  }

  Gaps by_offset_;
  std::set<std::pair<int64_t, int64_t>> by_size_;
};

// What malloc and free would do. It has no foresight, but takes n log n time
// however many tensors are alive at once.
Offsets PlaceAsBorn(const Lifetimes& lifetimes) {
  Offsets offsets(lifetimes.size());
  Heap heap;
  Sweep(
      lifetimes, [&](int i) { offsets[i] = heap.Allocate(lifetimes[i].bytes); },
      [&](int i) { heap.Free(offsets[i], lifetimes[i].bytes); });
  return offsets;
}

// The start of the tightest gap for `bytes` between the `taken` [begin, end)
// ranges, or else their top.
int64_t TightestGap(std::vector<std::pair<int64_t, int64_t>>& taken,
                    int64_t bytes) {
  std::ranges::sort(taken);
  std::optional<int64_t> best;
  int64_t best_size = INT64_MAX;
  int64_t top = 0;
  for (const auto& [begin, end] : taken) {
    if (begin - top >= bytes && begin - top < best_size) {
      best = top;
      best_size = begin - top;
    }
    top = std::max(top, end);
  }
  return best.value_or(top);
}

Offsets PlaceInOrder(const Lifetimes& lifetimes, const Conflicts& conflicts,
                     const Order& order) {
  constexpr int64_t kUnplaced = -1;
  Offsets offsets(lifetimes.size(), kUnplaced);
  std::vector<std::pair<int64_t, int64_t>> taken;
  for (int i : order) {
    taken.clear();
    for (int other : conflicts[i]) {
      if (offsets[other] == kUnplaced) continue;
      taken.emplace_back(offsets[other],
                         offsets[other] + lifetimes[other].bytes);
    }
    offsets[i] = TightestGap(taken, lifetimes[i].bytes);
  }
  return offsets;
}

int64_t Top(const Lifetimes& lifetimes, const Offsets& offsets) {
  int64_t top = 0;
  for (size_t i = 0; i < lifetimes.size(); ++i) {
    top = std::max(top, offsets[i] + lifetimes[i].bytes);
  }
  return top;
}

double Steps(const Lifetime& lifetime) {
  return 1.0 + lifetime.last_step - lifetime.first_step;
}

// Fills the arena from the bottom up, like a wall: next is always the tensor
// that can lie lowest on those before it, and of such the longest-lived.
Order LowestFirst(const Lifetimes& lifetimes, const Conflicts& conflicts) {
  Offsets floors(lifetimes.size(), 0);
  // A key's floor may be out of date, and is then too low.
  std::set<std::tuple<int64_t, double, int64_t, int>> waiting;
  const auto enqueue = [&](int i) {
    waiting.emplace(floors[i], -Steps(lifetimes[i]), -lifetimes[i].bytes, i);
  };
  for (int i = 0; i < std::ssize(lifetimes); ++i) enqueue(i);

  Order order;
  while (!waiting.empty()) {
    const auto [floor, steps, bytes, i] = *waiting.begin();
    waiting.erase(waiting.begin());
    if (floor < floors[i]) {
      enqueue(i);
      continue;
    }
    order.push_back(i);
    for (int other : conflicts[i]) {
      floors[other] = std::max(floors[other], floor + lifetimes[i].bytes);
    }
  }
  return order;
}

std::vector<Order> PromisingOrders(const Lifetimes& lifetimes,
                                   const Conflicts& conflicts) {
  return {OrderBy(lifetimes, [](const Lifetime& l) { return -l.bytes; }),
          OrderBy(lifetimes,
                  [](const Lifetime& l) {
                    return -Steps(l) * static_cast<double>(l.bytes);
                  }),
          LowestFirst(lifetimes, conflicts)};
}

// Moves each tensor that is `late` forward, to `fraction` of its position.
template <typename Late>
void Promote(Order& order, double fraction, Late late) {
  std::vector<double> position(order.size());
  for (int i = 0; i < std::ssize(order); ++i) {
    position[order[i]] = late(order[i]) ? fraction * i - 1 : i;
  }
  std::ranges::stable_sort(order, {}, [&](int i) { return position[i]; });
}

// Tries up to `tries` placements, and keeps the best in `plan`. After each, the
// tensors that ended up too high get an earlier turn. Two ways to do that take
// turns, since either alone falls into a cycle.
void Improve(const Lifetimes& lifetimes, int64_t tries, ArenaPlan& plan) {
  const Conflicts conflicts = FindConflicts(lifetimes);
  std::vector<Order> orders = PromisingOrders(lifetimes, conflicts);
  tries = std::min(tries, std::ssize(orders) * kMaxRetries);
  for (int64_t i = 0; i < tries && plan.bytes > plan.live_bytes; ++i) {
    Order& order = orders[i % orders.size()];
    const Offsets offsets = PlaceInOrder(lifetimes, conflicts, order);
    const int64_t top = Top(lifetimes, offsets);
    if (top < plan.bytes) {
      plan.bytes = top;
      plan.offsets = offsets;
    }
    const auto end = [&](int t) { return offsets[t] + lifetimes[t].bytes; };
    if (i / orders.size() % 2 == 0) {
      Promote(order, 0, [&](int t) { return end(t) == top; });
    } else {
      Promote(order, 0.5, [&](int t) { return end(t) > plan.live_bytes; });
    }
  }
}

}  // namespace

ArenaPlan PlanArena(absl::Span<const Lifetime> lifetimes) {
  if (lifetimes.empty()) return {};
  Lifetimes padded(lifetimes.begin(), lifetimes.end());
  for (Lifetime& lifetime : padded) {
    lifetime.bytes =
        RoundUp(std::max<int64_t>(lifetime.bytes, 1), Buffer::kAlignment);
  }

  const Census census = TakeCensus(padded);
  ArenaPlan plan = {.offsets = PlaceAsBorn(padded),
                    .live_bytes = census.live_bytes};
  plan.bytes = Top(padded, plan.offsets);
  const int64_t tries = kVisitBudget / (std::ssize(padded) + census.conflicts);
  if (tries > 0 && plan.bytes > plan.live_bytes) Improve(padded, tries, plan);
  return plan;
}

std::vector<Stacking> Stack(absl::Span<const Lifetime> lifetimes,
                            const ArenaPlan& plan) {
  Order order(lifetimes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int i) { return plan.offsets[i]; });

  // The topmost tensor so far, from each of these steps up to the next.
  constexpr int kNone = -1;
  std::map<int64_t, int> skyline = {{INT64_MIN, kNone}};
  const auto cut_at = [&](int64_t step) {
    return skyline
        .try_emplace(step, std::prev(skyline.upper_bound(step))->second)
        .first;
  };
  std::vector<Stacking> stack;
  for (const int tensor : order) {
    const auto [bytes, first, last] = lifetimes[tensor];
    if (first > last) continue;
    const auto begin = cut_at(first);
    const auto end = cut_at(int64_t{last} + 1);
    std::vector<int>& supports = stack.emplace_back(tensor).supports;
    for (auto at = begin; at != end; ++at) {
      if (at->second != kNone) supports.push_back(at->second);
    }
    skyline.erase(std::next(begin), end);
    begin->second = tensor;
  }
  return stack;
}

}  // namespace weldnn
