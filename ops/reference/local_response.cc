// Local response normalization, and its gradient.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "ops/reference/elements.h"
#include "ops/reference/families.h"

namespace weldnn::reference {
namespace {

using Reals = std::vector<double>;

std::vector<int> WindowAxes(const Call& call) {
  const bool across = call.attributes.String("region") == "across";
  std::vector<int> axes;
  for (int axis = 1; axis < call.result().type.rank(); ++axis) {
    if ((axis == call.attributes.Int("axis")) == across) axes.push_back(axis);
  }
  return axes;
}

// Visits each pair of row-major numbers where j lies in the window of i.
void ForEachTap(const Call& call,
                absl::FunctionRef<void(int64_t i, int64_t j)> visit) {
  const Shape& shape = call.result().type.shape;
  const int64_t size = call.attributes.Int("size");
  const std::vector<int> axes = WindowAxes(call);
  ForEachIndex(shape, [&](const Index& index) {
    Index first = index;
    Shape box(shape.size(), 1);
    for (const int axis : axes) {
      first[axis] = std::max<int64_t>(0, index[axis] - (size - 1) / 2);
      box[axis] =
          std::min(shape[axis], index[axis] + size / 2 + 1) - first[axis];
    }
    const int64_t i = Offset(shape, index);
    const int64_t corner = Offset(shape, first);
    ForEachIndex(
        box, [&](const Index& tap) { visit(i, corner + Offset(shape, tap)); });
  });
}

// What each square is multiplied by.
double Weight(const Call& call) {
  return call.attributes.Float("alpha") /
         std::pow(call.attributes.Int("size"), WindowAxes(call).size());
}

// What is raised to the power of -beta.
Reals Bases(const Call& call, const Reals& x) {
  Reals w(x.size());
  ForEachTap(call, [&](int64_t i, int64_t j) { w[i] += x[j] * x[j]; });
  const double weight = Weight(call);
  for (double& base : w) base = call.attributes.Float("k") + weight * base;
  return w;
}

}  // namespace

void LocalResponse(const Call& call) {
  const Reals x = ToDoubles(call.operand(0));
  const Reals w = Bases(call, x);
  const double beta = call.attributes.Float("beta");
  for (int64_t i = 0; i < std::ssize(x); ++i) {
    call.result().Set(i, x[i] * std::pow(w[i], -beta));
  }
}

void LocalResponseBackward(const Call& call) {
  const Reals dy = ToDoubles(call.operand(0));
  const Reals x = ToDoubles(call.operand(1));
  const Reals w = Bases(call, x);
  const double beta = call.attributes.Float("beta");
  Reals sums(x.size());
  ForEachTap(call, [&](int64_t i, int64_t j) {
    sums[j] += dy[i] * x[i] * std::pow(w[i], -beta - 1);
  });
  const double factor = 2 * beta * Weight(call);
  for (int64_t i = 0; i < std::ssize(x); ++i) {
    call.result().Set(i,
                      dy[i] * std::pow(w[i], -beta) - factor * x[i] * sums[i]);
  }
}

}  // namespace weldnn::reference
