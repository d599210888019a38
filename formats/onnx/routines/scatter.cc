// Scatters that reduce, in which any number of updates may meet in one place.

#include <algorithm>
#include <cmath>
#include <string>
#include <type_traits>
#include <vector>

#include "formats/onnx/converters/node_view.h"
#include "formats/onnx/routines/elements.h"
#include "formats/onnx/routines/routines.h"

namespace weldnn::onnx {
namespace {

// Integers wrap, and NaN prevails.
template <typename T>
void Combine(char reduction, T* to, const T* from, int64_t count) {
  using Wide = std::conditional_t<std::is_integral_v<T>, uint64_t, T>;
  const auto each = [&](auto combine) {
    for (int64_t i = 0; i < count; ++i)
      to[i] = static_cast<T>(combine(to[i], from[i]));
  };
  if (reduction == '+') each([](Wide a, Wide b) { return a + b; });
  if (reduction == '*') each([](Wide a, Wide b) { return a * b; });
  if (reduction == '>')
    each([](T a, T b) { return b > a || std::isnan(b) ? b : a; });
  if (reduction == '<')
    each([](T a, T b) { return b < a || std::isnan(b) ? b : a; });
}

// Combines each run of `length` updates with the data at `place(run)`.
template <typename Place>
Results Reduced(Call& call, int64_t runs, int64_t length, Place place) {
  const NameMap<char> reductions = {{"add", call[0].is_bool ? '>' : '+'},
                                    {"mul", '*'},
                                    {"max", '>'},
                                    {"min", '<'}};
  const auto reduction = reductions.find(call.String("reduction", ""));
  if (reduction == reductions.end())
    return Unsupported("reduction=", call.String("reduction", ""));
  WELDNN_ASSIGN_OR_RETURN(Tensor y, Widened(call[0].tensor));
  WELDNN_ASSIGN_OR_RETURN(y.data, Buffer::CopyOf(y.data.data(), y.data.size()));
  WELDNN_ASSIGN_OR_RETURN(const Tensor updates,
                          call.InputAs(2, y.type.data_type));
  WELDNN_RETURN_IF_ERROR(
      WithElementType(y.type.data_type, [&]<typename T>(T) -> absl::Status {
        for (int64_t run = 0; run < runs; ++run) {
          WELDNN_ASSIGN_OR_RETURN(const int64_t at, place(run));
          Combine(reduction->second, MutableElements<T>(y) + at,
                  Elements<T>(updates) + run * length, length);
        }
        return absl::OkStatus();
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
  Shape position(rank);  // Of the next update.
  return Reduced(call, indices.type.element_count(), 1,
                 [&](int64_t run) -> absl::StatusOr<int64_t> {
                   int64_t index = Elements<int64_t>(indices)[run];
                   WELDNN_RETURN_IF_ERROR(CheckIndex(index, extents[axis]));
                   if (index < 0) index += extents[axis];
                   int64_t at = 0;
                   for (int i = 0; i < rank; ++i)
                     at = at * extents[i] + (i == axis ? index : position[i]);
                   for (int i = rank - 1; i >= 0 && ++position[i] == shape[i];
                        --i)
                     position[i] = 0;
                   return at;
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
  return Reduced(
      call, runs, length, [&](int64_t run) -> absl::StatusOr<int64_t> {
        const int64_t* row = Elements<int64_t>(indices) + run * width;
        int64_t at = 0;
        for (int64_t i = 0; i < width; ++i) {
          WELDNN_RETURN_IF_ERROR(CheckIndex(row[i], extents[i]));
          at = at * extents[i] + row[i] + (row[i] < 0 ? extents[i] : 0);
        }
        return at * length;
      });
}

constexpr Routine kRoutines[] = {
    {"ScatterElements", 3, 3, ScatterElements},
    {"ScatterND", 3, 3, ScatterND},
};

}  // namespace

absl::Span<const Routine> ScatterRoutines() { return kRoutines; }

}  // namespace weldnn::onnx
