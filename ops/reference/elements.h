// Ways to walk over a tensor's elements.

#ifndef WELDNN_OPS_REFERENCE_ELEMENTS_H_
#define WELDNN_OPS_REFERENCE_ELEMENTS_H_

#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "weldnn/tensor.h"

namespace weldnn::reference {

// A coordinate for each axis.
using Index = std::vector<int64_t>;

// Where `index` lies in a tensor of `shape`, broadcast as NumPy does.
int64_t Offset(const Shape& shape, const Index& index);
inline Number Element(const Tensor& tensor, const Index& index) {
  return tensor.Get(Offset(tensor.type.shape, index));
}
inline double Real(const Tensor& tensor, const Index& index) {
  return Element(tensor, index).As<double>();
}
// For an option, which may be null.
inline double RealOr(double absent, const Tensor* tensor, const Index& index) {
  return tensor == nullptr ? absent : Real(*tensor, index);
}

// The coordinates, or extents, on `axes`.
Index Pick(const Index& index, const std::vector<int64_t>& axes);

std::vector<double> ToDoubles(const Tensor& tensor);

// In row-major order.
void ForEachIndex(const Shape& shape,
                  absl::FunctionRef<void(const Index&)> visit);
void Fill(Tensor& tensor, absl::FunctionRef<Number(const Index&)> element);

// Elements that differ only on some axes, in row-major order.
struct Group {
  int64_t number;  // Among the groups, in row-major order too.
  std::vector<int64_t> offsets;
  std::vector<Number> values;
};
void ForEachGroup(const Tensor& tensor, const std::vector<int64_t>& axes,
                  absl::FunctionRef<void(const Group&)> visit);

}  // namespace weldnn::reference

#endif  // WELDNN_OPS_REFERENCE_ELEMENTS_H_
