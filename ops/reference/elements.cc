#include "ops/reference/elements.h"

#include <utility>

namespace weldnn::reference {

int64_t Offset(const Shape& shape, const Index& index) {
  const size_t skipped = index.size() - shape.size();
  int64_t offset = 0;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] > 1) offset = offset * shape[axis] + index[skipped + axis];
  }
  return offset;
}

Index Pick(const Index& index, const std::vector<int64_t>& axes) {
  Index picked;
  picked.reserve(axes.size());
  for (const int64_t axis : axes) picked.push_back(index[axis]);
  return picked;
}

std::vector<double> ToDoubles(const Tensor& tensor) {
  std::vector<double> values(tensor.type.element_count());
  for (int64_t i = 0; i < std::ssize(values); ++i) {
    values[i] = tensor.Get(i).As<double>();
  }
  return values;
}

void ForEachIndex(const Shape& shape,
                  absl::FunctionRef<void(const Index&)> visit) {
  Index index(shape.size());
  for (int64_t left = ElementCount(shape); left > 0; --left) {
    visit(index);
    for (size_t axis = shape.size(); axis-- > 0;) {
      if (++index[axis] < shape[axis]) break;
      index[axis] = 0;
    }
  }
}

void Fill(Tensor& tensor, absl::FunctionRef<Number(const Index&)> element) {
  int64_t offset = 0;
  ForEachIndex(tensor.type.shape, [&](const Index& index) {
    tensor.Set(offset++, element(index));
  });
}

void ForEachGroup(const Tensor& tensor, const std::vector<int64_t>& axes,
                  absl::FunctionRef<void(const Group&)> visit) {
  const Shape& shape = tensor.type.shape;
  Shape between = shape;
  Shape within(shape.size(), 1);
  for (const int64_t axis : axes) std::swap(between[axis], within[axis]);
  Group group = {};
  ForEachIndex(between, [&](const Index& first) {
    group.offsets.clear();
    group.values.clear();
    ForEachIndex(within, [&](const Index& step) {
      group.offsets.push_back(Offset(shape, first) + Offset(shape, step));
      group.values.push_back(tensor.Get(group.offsets.back()));
    });
    visit(group);
    ++group.number;
  });
}

}  // namespace weldnn::reference
