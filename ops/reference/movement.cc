#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

#include "ops/reference/elements.h"
#include "ops/reference/families.h"

namespace weldnn::reference {
namespace {

// Fills `result` from `x`, finding each coordinate in `x` from the result's
// coordinate on the same axis.
void CopyByAxis(const Tensor& x, Tensor& result,
                absl::FunctionRef<int64_t(int axis, int64_t at)> source) {
  Index from(x.type.rank());
  Fill(result, [&](const Index& index) {
    for (int axis = 0; axis < x.type.rank(); ++axis) {
      from[axis] = source(axis, index[axis]);
    }
    return Element(x, from);
  });
}

// Copies all of `part` into `whole`, `shift` further along each axis.
void Place(const Tensor& part, const Index& shift, Tensor& whole) {
  const Shape& shape = whole.type.shape;
  ForEachIndex(part.type.shape, [&](const Index& index) {
    whole.Set(Offset(shape, shift) + Offset(shape, index),
              Element(part, index));
  });
}

}  // namespace

void Concat(const Call& call) {
  const int64_t axis = call.attributes.Int("axis");
  Index shift(call.result().type.rank());
  for (const Tensor* part : call.operands) {
    Place(*part, shift, call.result());
    shift[axis] += part->type.shape[axis];
  }
}

void Expand(const Call& call) {
  Fill(call.result(),
       [&](const Index& index) { return Element(call.operand(0), index); });
}

void Pad(const Call& call) {
  const Tensor& x = call.operand(0);
  const std::vector<int64_t>& before = call.attributes.Ints("beginningPadding");
  const std::string& mode = call.attributes.String("mode");
  if (mode == "constant") {
    const Number value = call.attributes.Scalar("value");
    Fill(call.result(), [&](const Index&) { return value; });
    Place(x, before, call.result());
    return;
  }
  const bool edge = mode == "edge";
  CopyByAxis(x, call.result(), [&](int axis, int64_t at) {
    const int64_t last = x.type.shape[axis] - 1;
    at -= before[axis];
    return edge ? std::clamp<int64_t>(at, 0, last)
                : last - std::abs(last - std::abs(at));
  });
}

void Range(const Call& call) {
  const auto start = static_cast<uint64_t>(call.attributes.Int("start"));
  const auto step = static_cast<uint64_t>(call.attributes.Int("step"));
  Fill(call.result(), [&](const Index& index) {
    return Number(static_cast<int64_t>(start + index[0] * step));
  });
}

void Reshape(const Call& call) {
  std::memcpy(call.result().data.mutable_data(), call.operand(0).data.data(),
              call.result().type.byte_size());
}

void Reverse(const Call& call) {
  const std::vector<int64_t>& axes = call.attributes.Ints("axes");
  const Tensor& x = call.operand(0);
  CopyByAxis(x, call.result(), [&](int axis, int64_t at) {
    return std::ranges::count(axes, axis) > 0 ? x.type.shape[axis] - 1 - at
                                              : at;
  });
}

void Slice(const Call& call) {
  const std::vector<int64_t>& starts = call.attributes.Ints("starts");
  const std::vector<int64_t>& strides = call.attributes.Ints("strides");
  CopyByAxis(call.operand(0), call.result(), [&](int axis, int64_t at) {
    return starts[axis] + at * strides[axis];
  });
}

void Split(const Call& call) {
  const int64_t split_axis = call.attributes.Int("axis");
  int64_t start = 0;
  for (Tensor& part : call.results) {
    CopyByAxis(call.operand(0), part, [&](int axis, int64_t at) {
      return axis == split_axis ? start + at : at;
    });
    start += part.type.shape[split_axis];
  }
}

void Tile(const Call& call) {
  const Tensor& x = call.operand(0);
  CopyByAxis(x, call.result(),
             [&](int axis, int64_t at) { return at % x.type.shape[axis]; });
}

void Transpose(const Call& call) {
  const std::vector<int64_t>& permutation = call.attributes.Ints("permutation");
  Index from(permutation.size());
  Fill(call.result(), [&](const Index& index) {
    for (size_t i = 0; i < index.size(); ++i) from[permutation[i]] = index[i];
    return Element(call.operand(0), from);
  });
}

void Triangular(const Call& call) {
  const bool upper = call.attributes.Bool("upper");
  const int64_t diagonal = call.attributes.Int("diagonal");
  Fill(call.result(), [&](const Index& index) {
    const int64_t border = index[index.size() - 2] + diagonal;
    const bool keep = upper ? index.back() >= border : index.back() <= border;
    return keep ? Element(call.operand(0), index) : Number(0);
  });
}

}  // namespace weldnn::reference
