#include "api/dynamic/shapes.h"

#include <algorithm>
#include <cstddef>

#include "base/status.h"
#include "ops/op_table.h"

namespace weldnn::dynamic {
namespace {

// Whether each axis below `rank` is among `axes`.
absl::StatusOr<std::vector<bool>> Mark(const std::vector<int64_t>& axes,
                                       size_t rank) {
  std::vector<bool> is_marked(rank);
  for (const int64_t axis : axes) {
    if (axis >= std::ssize(is_marked) || is_marked[axis]) {
      return Invalid("axes is ", ToString(axes),
                     ", but its items must differ, and be below ", rank);
    }
    is_marked[axis] = true;
  }
  return is_marked;
}

bool MayBroadcast(const Dim& extent) {
  return !extent.is_number() && LowerBound(extent) <= 1;
}

// Along the axis that is `back` from the end.
void Align(absl::Span<ValueType> operands, int back) {
  std::vector<Dim*> unsure;
  std::optional<Dim> sure;
  for (ValueType& type : operands) {
    if (back > type.rank()) continue;
    Dim& extent = type.shape.end()[-back];
    if (MayBroadcast(extent)) {
      unsure.push_back(&extent);
    } else if (extent != 1) {
      sure = extent;
    }
  }
  if (unsure.empty()) return;
  Dim largest = *unsure.front();
  for (const Dim* extent : unsure) largest = Max(largest, *extent);
  for (Dim* extent : unsure) *extent = sure.value_or(largest);
}

}  // namespace

absl::StatusOr<Dims> Squeezed(const Dims& input,
                              const std::vector<int64_t>& axes) {
  WELDNN_ASSIGN_OR_RETURN(const auto goes, Mark(axes, input.size()));
  Dims shape;
  for (size_t axis = 0; axis < input.size(); ++axis) {
    if (!goes[axis]) {
      shape.push_back(input[axis]);
    } else if (LowerBound(input[axis]) > 1) {
      return Invalid("axis ", axis, " of input ", input, " must have size 1");
    }
  }
  return shape;
}

absl::StatusOr<Dims> Unsqueezed(const Dims& input,
                                const std::vector<int64_t>& axes) {
  WELDNN_ASSIGN_OR_RETURN(const auto added,
                          Mark(axes, input.size() + axes.size()));
  Dims shape;
  auto next = input.begin();
  for (const bool is_added : added) shape.push_back(is_added ? 1 : *next++);
  return shape;
}

absl::StatusOr<Dims> Flattened(const Dims& input, int64_t axis) {
  if (axis > std::ssize(input)) {
    return Invalid("axis is ", axis, ", but must not exceed the rank of input ",
                   input);
  }
  const auto middle = input.begin() + axis;
  return Dims{Product(Dims(input.begin(), middle)),
              Product(Dims(middle, input.end()))};
}

void AllowBroadcasts(Op op, absl::Span<ValueType> operands) {
  // These go one way.
  if (op == Op::kExpand || (op == Op::kGemm && operands.size() > 2))
    std::ranges::replace_if(operands.back().shape, MayBroadcast, 1);
  if (op != Op::kMatmul && InfoOf(op).infer != InfoOf(Op::kAdd).infer) return;
  for (int back = op == Op::kMatmul ? 3 : 1; back <= kMaxRank; ++back)
    Align(operands, back);
}

}  // namespace weldnn::dynamic
