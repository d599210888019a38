// Shapes of matrix products.

#include "ops/shapes/inference.h"

namespace weldnn {
namespace {

constexpr std::string_view kSameDepth = "as many rows in b as columns in a";

}  // namespace

absl::StatusOr<Shapes> InferMatmul(Call& call) {
  const Dims& a = call.ShapeOf("a");
  const Dims& b = call.ShapeOf("b");
  if (!call.Agree(a.back(), b[b.size() - 2], kSameDepth)) {
    return Invalid(call.Show("b"), " has ", b[b.size() - 2], " rows, but ",
                   call.Show("a"), " needs ", a.back());
  }
  std::optional<Dims> shape = call.Broadcast(Dims(a.begin(), a.end() - 2),
                                             Dims(b.begin(), b.end() - 2));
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
  const Dims a = oriented("a", a_transpose);
  const Dims b = oriented("b", b_transpose);
  if (!call.Agree(a[1], b[0], kSameDepth)) {
    return Invalid(call.Show("b"), b_transpose ? " transposed" : "", " has ",
                   b[0], " rows, but ", call.Show("a"),
                   a_transpose ? " transposed" : "", " needs ", a[1]);
  }
  const Dims shape = {a[0], b[1]};
  if (call.Has("c") && !call.BroadcastTo(call.ShapeOf("c"), shape)) {
    return Invalid(call.Show("c"),
                   " does not broadcast to the product's shape, ", shape);
  }
  return Shapes{shape};
}

}  // namespace weldnn
