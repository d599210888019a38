// Shapes of matrix products.

#include "ops/shapes/inference.h"

namespace weldnn {

absl::StatusOr<Shapes> InferMatmul(Call& call) {
  const Shape& a = call.ShapeOf("a");
  const Shape& b = call.ShapeOf("b");
  if (a.back() != b[b.size() - 2]) {
    return Invalid(call.Show("b"), " has ", b[b.size() - 2], " rows, but ",
                   call.Show("a"), " needs ", a.back());
  }
  std::optional<Shape> shape =
      Broadcast({a.begin(), a.end() - 2}, {b.begin(), b.end() - 2});
  if (!shape) {
    return Invalid("the batch dimensions of ", call.Show("a"), " and ",
                   call.Show("b"), " must broadcast, but do not");
  }
  shape->insert(shape->end(), {a[a.size() - 2], b.back()});
  return Shapes{*shape};
}

absl::StatusOr<Shapes> InferGemm(Call& call) {
  const bool a_transpose = call.attributes().Bool("aTranspose");
  const bool b_transpose = call.attributes().Bool("bTranspose");
  const auto oriented = [&](std::string_view operand, bool transpose) {
    return Select(call.ShapeOf(operand), transpose ? Ints{1, 0} : Ints{0, 1});
  };
  const Shape a = oriented("a", a_transpose);
  const Shape b = oriented("b", b_transpose);
  if (a[1] != b[0]) {
    return Invalid(call.Show("b"), b_transpose ? " transposed" : "", " has ",
                   b[0], " rows, but ", call.Show("a"),
                   a_transpose ? " transposed" : "", " needs ", a[1]);
  }
  const Shape shape = {a[0], b[1]};
  if (call.Has("c") && Broadcast(call.ShapeOf("c"), shape) != shape) {
    return Invalid(call.Show("c"),
                   " does not broadcast to the product's shape, ",
                   ToString(shape));
  }
  return Shapes{shape};
}

}  // namespace weldnn
