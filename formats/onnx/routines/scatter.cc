// Scatters that reduce, in which any number of updates may meet in one place.

#include <algorithm>
#include <cmath>
#include <cstring>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/arithmetic.h"
#include "base/strides.h"
#include "formats/onnx/converters/node_view.h"
#include "formats/onnx/routines/elements.h"
#include "formats/onnx/routines/routines.h"

namespace weldnn::onnx {
namespace {

// Calls `use` with the function for that reduction. Integers wrap, and NaN
// prevails.
template <typename T, typename Use>
absl::Status WithCombiner(char reduction, Use use) {
  using Wide = std::conditional_t<std::is_integral_v<T>, uint64_t, T>;
  if (reduction == '+') return use([](Wide a, Wide b) { return a + b; });
  if (reduction == '*') return use([](Wide a, Wide b) { return a * b; });
  const auto or_nan = [](T best, T b) { return std::isnan(b) ? b : best; };
  if (reduction == '>')
    return use([=](T a, T b) { return or_nan(std::max(a, b), b); });
  return use([=](T a, T b) { return or_nan(std::min(a, b), b); });
}

// Checks all at once, which takes vectors.
absl::Status CheckAll(const int64_t* indices, int64_t count, int64_t step,
                      int64_t extent) {
  int64_t signs = 0;
  for (int64_t i = 0; i < count; ++i) {
    const auto index = static_cast<uint64_t>(indices[i * step]);
    signs |= static_cast<int64_t>((index + extent) | (extent - 1 - index));
  }
  for (int64_t i = 0; signs < 0 && i < count; ++i)
    WELDNN_RETURN_IF_ERROR(CheckIndex(indices[i * step], extent));
  return absl::OkStatus();
}

// `visit` gets a function that combines one element of the data with one
// update.
template <typename Visit>
Results Reduced(Call& call, Visit visit) {
  const NameMap<char> reductions = {{"add", call[0].is_bool ? '>' : '+'},
                                    {"mul", '*'},
                                    {"max", '>'},
                                    {"min", '<'}};
  const auto reduction = reductions.find(call.String("reduction", ""));
  if (reduction == reductions.end())
    return Unsupported("reduction=", call.String("reduction", ""));
  WELDNN_ASSIGN_OR_RETURN(const Tensor data, Widened(call[0].tensor));
  WELDNN_ASSIGN_OR_RETURN(Tensor y, NewTensor(data.type));
  // What fits in cache is best copied by the thread that then updates it.
  constexpr int64_t kTaskBytes = 4 << 20;
  call.state().share(CeilDiv(y.data.size(), kTaskBytes), [&](int64_t task) {
    const int64_t first = task * kTaskBytes;
    std::memcpy(y.data.mutable_data() + first, data.data.data() + first,
                std::min(kTaskBytes, y.data.size() - first));
  });
  WELDNN_ASSIGN_OR_RETURN(const Tensor updates,
                          call.InputAs(2, y.type.data_type));
  WELDNN_RETURN_IF_ERROR(WithElementType(y.type.data_type, [&]<typename T>(T) {
    return WithCombiner<T>(reduction->second, [&](auto combine) {
      visit([combine, to = MutableElements<T>(y), from = Elements<T>(updates)](
                int64_t at, int64_t update) {
        to[at] = static_cast<T>(combine(to[at], from[update]));
      });
      return absl::OkStatus();
    });
  }));
  WELDNN_ASSIGN_OR_RETURN(y, Converted(y, call[0].tensor.type.data_type));
  return Data{Datum::Of(y, call[0].fixed_axes, call[0].is_bool)};
}

absl::Status Misfit(const Call& call) {
  return Invalid("indices of ", ToString(call[1].tensor.type.shape),
                 " and updates of ", ToString(call[2].tensor.type.shape),
                 " do not fit data of ", ToString(call[0].tensor.type.shape));
}

Results ScatterElements(Call& call) {
  WELDNN_ASSIGN_OR_RETURN(const Tensor data, call.Input(0, 1));
  const int rank = data.type.rank();
  WELDNN_ASSIGN_OR_RETURN(const Tensor indices,
                          call.InputAs(1, DataType::kInt64, rank, rank));
  WELDNN_ASSIGN_OR_RETURN(const int64_t axis,
                          ResolveAxis(call.Int("axis", 0), rank));
  const Shape& shape = indices.type.shape;
  const Shape& extents = data.type.shape;
  for (int i = 0; i < rank; ++i) {
    if (i != axis && shape[i] > extents[i]) return Misfit(call);
  }
  if (call[2].tensor.type.shape != shape) return Misfit(call);
  const int64_t count = indices.type.element_count();
  const int64_t* all = Elements<int64_t>(indices);
  const int64_t extent = extents[axis];
  WELDNN_RETURN_IF_ERROR(CheckAll(all, count, 1, extent));
  std::vector<int64_t> strides = RowMajorStrides(extents);
  const int64_t stride = std::exchange(strides[axis], 0);
  return Reduced(call, [&](auto combine) {
    const int64_t length = shape.back();
    const int64_t step = strides.back();
    Shape position(rank);  // Of the next row of updates.
    int64_t row = 0;
    for (int64_t first = 0; first < count; first += length) {
      for (int64_t i = 0; i < length; ++i) {
        const int64_t index = all[first + i];
        combine(row + i * step + (index < 0 ? index + extent : index) * stride,
                first + i);
      }
      for (int i = rank - 2; i >= 0; --i) {
        row += strides[i];
        if (++position[i] < shape[i]) break;
        row -= std::exchange(position[i], 0) * strides[i];
      }
    }
  });
}

Results ScatterND(Call& call) {
  WELDNN_ASSIGN_OR_RETURN(const Tensor data, call.Input(0, 1));
  WELDNN_ASSIGN_OR_RETURN(const Tensor indices,
                          call.InputAs(1, DataType::kInt64, 1));
  const Shape& extents = data.type.shape;
  Shape updates = indices.type.shape;
  const int64_t width = updates.back();
  if (width > data.type.rank()) return Misfit(call);
  updates.pop_back();
  const int64_t runs = ElementCount(updates);
  const Shape slice(extents.begin() + width, extents.end());
  updates.insert(updates.end(), slice.begin(), slice.end());
  if (call[2].tensor.type.shape != updates) return Misfit(call);
  const int64_t length = ElementCount(slice);
  const int64_t* all = Elements<int64_t>(indices);
  for (int64_t i = 0; runs > 0 && i < width; ++i)
    WELDNN_RETURN_IF_ERROR(CheckAll(all + i, runs, width, extents[i]));
  return Reduced(call, [&](auto combine) {
    for (int64_t run = 0; run < runs; ++run) {
      const int64_t* row = all + run * width;
      int64_t at = 0;
      for (int64_t i = 0; i < width; ++i)
        at = at * extents[i] + row[i] + (row[i] < 0 ? extents[i] : 0);
      for (int64_t i = 0; i < length; ++i)
        combine(at * length + i, run * length + i);
    }
  });
}

constexpr Routine kRoutines[] = {
    {"ScatterElements", 3, 3, ScatterElements},
    {"ScatterND", 3, 3, ScatterND},
};

}  // namespace

absl::Span<const Routine> ScatterRoutines() { return kRoutines; }

}  // namespace weldnn::onnx
