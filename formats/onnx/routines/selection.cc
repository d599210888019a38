// Operators that pick elements by their values.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <type_traits>
#include <vector>

#include "formats/onnx/routines/elements.h"
#include "formats/onnx/routines/routines.h"

namespace weldnn::onnx {
namespace {

using Ints = std::vector<int64_t>;

// NaN is greater than any number, and equal to itself.
template <typename T>
bool IsAbove(T a, T b) {
  if constexpr (std::is_floating_point_v<T>)
    return a > b || (std::isnan(a) && !std::isnan(b));
  return a > b;
}

// In row-major order.
absl::StatusOr<Ints> PlacesOfNonZeros(const Tensor& tensor) {
  WELDNN_ASSIGN_OR_RETURN(const Tensor x, Widened(tensor));
  return WithElementType(x.type.data_type, [&]<typename T>(T zero) {
    const T* elements = Elements<T>(x);
    const int64_t count = x.type.element_count();
    // One to spare, so that the loop needs no branch.
    Ints places(count - std::count(elements, elements + count, zero) + 1);
    size_t found = 0;
    for (int64_t i = 0; i < count; ++i) {
      places[found] = i;
      found += elements[i] != zero;
    }
    places.pop_back();
    return places;
  });
}

Results NonZero(Call& call) {
  WELDNN_ASSIGN_OR_RETURN(const Tensor x, call.Input(0));
  WELDNN_ASSIGN_OR_RETURN(Ints places, PlacesOfNonZeros(x));
  const int64_t count = std::ssize(places);
  // A scalar counts as a list, as in ONNX Runtime.
  const int rank = std::max(x.type.rank(), 1);
  WELDNN_ASSIGN_OR_RETURN(Tensor y,
                          NewTensor({DataType::kInt64, {rank, count}}));
  auto* rows = MutableElements<int64_t>(y);
  for (int axis = rank - 1; axis > 0; --axis) {
    for (int64_t i = 0; i < count; ++i) {
      rows[axis * count + i] = places[i] % x.type.shape[axis];
      places[i] /= x.type.shape[axis];
    }
  }
  std::ranges::copy(places, rows);
  return Data{Datum::Of(y, /*fixed_axes=*/1)};
}

// The attribute "axis". Without it, `x` becomes a list.
absl::StatusOr<int64_t> AxisOrFlatten(Call& call, Tensor& x) {
  if (const auto axis = call.Find<int64_t>("axis"))
    return ResolveAxis(*axis, x.type.rank());
  x.type.shape = {x.type.element_count()};
  return 0;
}

Results Compress(Call& call) {
  WELDNN_ASSIGN_OR_RETURN(Tensor x, call.Input(0, 1));
  WELDNN_ASSIGN_OR_RETURN(const Tensor condition, call.Input(1, 1, 1));
  WELDNN_ASSIGN_OR_RETURN(const int64_t axis, AxisOrFlatten(call, x));
  WELDNN_ASSIGN_OR_RETURN(Ints kept, PlacesOfNonZeros(condition));
  kept.erase(std::ranges::lower_bound(kept, x.type.shape[axis]), kept.end());
  WELDNN_ASSIGN_OR_RETURN(const Tensor y, Take(x, axis, kept));
  return Data{call[0].With(y, axis)};
}

struct Groups {
  Ints firsts;   // The index of each group's first slice.
  Ints inverse;  // Each slice's group.
  Ints counts;
};

// Groups the equal slices along an axis.
template <typename T>
Groups GroupSlices(const T* x, const Around& shape, bool sorted) {
  const auto [outer, size, inner] = shape;
  const auto is_below = [&](int64_t a, int64_t b) {
    for (int64_t i = 0; i < outer; ++i) {
      for (int64_t j = 0; j < inner; ++j) {
        const T p = x[(i * size + a) * inner + j];
        const T q = x[(i * size + b) * inner + j];
        if (IsAbove(p, q) || IsAbove(q, p)) return IsAbove(q, p);
      }
    }
    return false;
  };
  Ints order(size);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, is_below);
  Groups groups = {.inverse = Ints(size)};
  for (const int64_t index : order) {
    if (groups.firsts.empty() || is_below(groups.firsts.back(), index))
      groups.firsts.push_back(index);
    groups.inverse[index] = groups.firsts.back();
  }
  if (!sorted) std::ranges::sort(groups.firsts);
  // From a group's first index to its number.
  for (int64_t i = 0; i < std::ssize(groups.firsts); ++i)
    order[groups.firsts[i]] = i;
  groups.counts.resize(groups.firsts.size());
  for (int64_t& group : groups.inverse) {
    group = order[group];
    ++groups.counts[group];
  }
  return groups;
}

Results Unique(Call& call) {
  WELDNN_ASSIGN_OR_RETURN(Tensor x, call.Input(0));
  WELDNN_ASSIGN_OR_RETURN(const int64_t axis, AxisOrFlatten(call, x));
  WELDNN_ASSIGN_OR_RETURN(const Tensor wide, Widened(x));
  const Groups groups =
      WithElementType(wide.type.data_type, [&]<typename T>(T) {
        return GroupSlices(Elements<T>(wide), {x.type.shape, axis},
                           call.Flag("sorted", true));
      });
  WELDNN_ASSIGN_OR_RETURN(const Tensor y, Take(x, axis, groups.firsts));
  Data results = {call[0].With(y, axis)};
  for (const Ints* numbers :
       {&groups.firsts, &groups.inverse, &groups.counts}) {
    WELDNN_ASSIGN_OR_RETURN(const Tensor list, ListOf(*numbers));
    results.push_back(Datum::Of(list, /*fixed_axes=*/0));
  }
  return results;
}

// Finds the best `k` of a line. An element is kept only if it beats the worst
// of the best so far.
template <typename T, typename Beats>
class Selector {
 public:
  Selector(int64_t k, Beats beats)
      : k_(k), beats_(beats), kept_(2 * k + kApart) {}

  void Select(const T* line, int64_t size, int64_t step, T* values,
              int64_t* indices) {
    constexpr int64_t kFew = 64;
    k_ <= kFew ? KeepInOrder(line, size, step)
               : KeepAndThinOut(line, size, step);
    for (int64_t i = 0; i < k_; ++i) {
      values[i * step] = kept_[i].value;
      indices[i * step] = kept_[i].index;
    }
  }

 private:
  // Spare entries, so that two threads write no cache line in common.
  static constexpr int64_t kApart = 16;

  struct Entry {
    T value;
    int32_t index;
  };

  void KeepInOrder(const T* line, int64_t size, int64_t step) {
    Entry* const kept = kept_.data();
    const auto insert = [&](int32_t i, int64_t place) {
      const T value = line[i * step];
      for (; place > 0 && beats_(value, kept[place - 1].value); --place)
        kept[place] = kept[place - 1];
      kept[place] = {value, i};
      return kept[k_ - 1].value;
    };
    T worst = {};
    for (int32_t i = 0; i < k_; ++i) worst = insert(i, i);
    for (auto i = static_cast<int32_t>(k_); i < size; ++i) {
      if (beats_(line[i * step], worst)) worst = insert(i, k_ - 1);
    }
  }

  void KeepAndThinOut(const T* line, int64_t size, int64_t step) {
    const auto is_ahead = [&](const Entry& a, const Entry& b) {
      return beats_(a.value, b.value) ||
             (!beats_(b.value, a.value) && a.index < b.index);
    };
    auto end = kept_.begin();
    const auto thin_out = [&] {
      std::nth_element(kept_.begin(), kept_.begin() + (k_ - 1), end, is_ahead);
      end = kept_.begin() + k_;
      return end[-1].value;
    };
    for (int32_t i = 0; i < k_; ++i) *end++ = {line[i * step], i};
    T worst = thin_out();
    for (auto i = static_cast<int32_t>(k_); i < size; ++i) {
      if (!beats_(line[i * step], worst)) continue;
      *end++ = {line[i * step], i};
      if (end == kept_.begin() + 2 * k_) worst = thin_out();
    }
    thin_out();
    std::sort(kept_.begin(), end, is_ahead);
  }

  int64_t k_;
  Beats beats_;
  std::vector<Entry> kept_;
};

template <typename T, typename Beats>
void SelectBest(Call& call, const T* x, const Around& shape, int64_t k,
                Beats beats, T* values, int64_t* indices) {
  constexpr int64_t kTaskElements = 1 << 14;
  constexpr int64_t kMostTasks = 64;
  const auto [outer, size, inner] = shape;
  const int64_t lines = outer * inner;
  const int64_t tasks =
      std::min({lines, 1 + lines * size / kTaskElements, kMostTasks});
  // Made here, since tasks must not throw.
  std::vector selectors(tasks, Selector<T, Beats>(k, beats));
  call.state().share(tasks, [&](int64_t task) {
    for (int64_t line = lines * task / tasks; line < lines * (task + 1) / tasks;
         ++line) {
      const int64_t to = line / inner * k * inner + line % inner;
      selectors[task].Select(x + line / inner * size * inner + line % inner,
                             size, inner, values + to, indices + to);
    }
  });
}

Results TopK(Call& call) {
  call.Ignore("sorted");
  const bool largest = call.Flag("largest", true);
  WELDNN_ASSIGN_OR_RETURN(const Tensor given, call.Input(0, 1));
  WELDNN_ASSIGN_OR_RETURN(const Tensor x, Widened(given));
  WELDNN_ASSIGN_OR_RETURN(const int64_t axis,
                          ResolveAxis(call.Int("axis", -1), x.type.rank()));
  WELDNN_ASSIGN_OR_RETURN(const Number count, call.Scalar(1, call.Int("k", 0)));
  const auto k = count.CastTo(DataType::kInt64).As<int64_t>();
  Shape shape = x.type.shape;
  if (k < 0 || k > shape[axis])
    return Invalid("k is ", k, ", but must be from 0 to ", shape[axis]);
  shape[axis] = k;
  WELDNN_ASSIGN_OR_RETURN(Tensor values, NewTensor({x.type.data_type, shape}));
  WELDNN_ASSIGN_OR_RETURN(Tensor indices, NewTensor({DataType::kInt64, shape}));
  WithElementType(x.type.data_type, [&]<typename T>(T) {
    const auto select = [&](auto beats) {
      SelectBest(call, Elements<T>(x), {x.type.shape, axis}, k, beats,
                 MutableElements<T>(values), MutableElements<int64_t>(indices));
    };
    if (k == 0) return;
    largest ? select([](T a, T b) { return IsAbove(a, b); })
            : select([](T a, T b) { return IsAbove(b, a); });
  });
  WELDNN_ASSIGN_OR_RETURN(values, Converted(values, given.type.data_type));
  return Data{call[0].With(values, axis), call[0].With(indices, axis)};
}

constexpr Routine kRoutines[] = {
    {"Compress", 2, 2, Compress},
    {"NonZero", 1, 1, NonZero},
    {"TopK", 1, 2, TopK},
    {"Unique", 1, 1, Unique},
};

}  // namespace

absl::Span<const Routine> SelectionRoutines() { return kRoutines; }

}  // namespace weldnn::onnx
