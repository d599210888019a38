#include "passes/decompose/local_response.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>

#include "passes/decompose/elementwise.h"
#include "passes/decompose/movement.h"
#include "passes/decompose/reduction.h"

namespace weldnn::decompose {
namespace {

using enum prim::Opcode;

// Each tap of an unrolled window is code of its own.
constexpr int64_t kMaxUnrolledTaps = 9;

// Along one axis, from `before` places back to `after` places ahead.
struct Window {
  int axis;
  Dim before;
  Dim after;

  Dim taps() const { return before + 1 + after; }
};

// A box is summed one axis at a time. Taps that never meet the tensor are left
// out.
std::vector<Window> Windows(const Call& call) {
  const Dims& shape = call.result_shape();
  const bool across = call.attributes.String("region") == "across";
  const int64_t size = call.attributes.Int("size");
  std::vector<Window> windows;
  for (int axis = 1; axis < std::ssize(shape); ++axis) {
    if ((axis == call.axis()) != across) continue;
    windows.push_back({axis, Min((size - 1) / 2, shape[axis] - 1),
                       Min(size / 2, shape[axis] - 1)});
  }
  return windows;
}

// What is summed of each tap. It is computed from the tap, since ahead of the
// window it would have to be stored.
using Summand = Term (*)(Term);
Term Itself(Term x) { return x; }
Term Square(Term x) {
  x = x.Widen();
  return x * x;
}

// x[i + offset] along `axis`, with zeros beyond its ends.
Term Shift(Term x, int axis, int64_t offset) {
  const int64_t ahead = std::max<int64_t>(offset, 0);
  const int64_t back = ahead - offset;
  const Dim& extent = x.shape()[axis];
  const Dim kept = extent - ahead - back;
  // A slice cannot be empty.
  return IsAtLeast(kept, 1)
             ? PadAxis(x.Slice(axis, ahead, kept), axis, back, ahead)
             : PadAxis(x, axis, back, ahead).Slice(axis, ahead, extent);
}

// Elementwise work on shifted views, which fuses with any layout.
Term SumUnrolled(Term x, const Window& window, Summand summand) {
  Term sum = summand(x);
  for (int64_t offset = -UpperBound(window.before);
       offset <= UpperBound(window.after); ++offset) {
    if (offset != 0) sum = sum + summand(Shift(x, window.axis, offset));
  }
  return sum;
}

// A reduction over a new axis of taps. Its code does not grow with the window.
Term SumInLoop(Term x, const Window& window, Summand summand) {
  const int axis = window.axis;
  Dims shape = x.shape();
  shape.insert(shape.begin() + axis, window.taps());
  std::vector<int> axes;
  for (int old = 0; old < x.rank(); ++old) {
    axes.push_back(old < axis ? old : old + 1);
  }
  const Term reach = x.Iota(shape, axis + 1) + x.Iota(shape, axis);
  const Term place = reach - reach.Size(window.before);
  const Term taps = x.BroadcastAlong(axes, shape)
                        .Then(prim::Gather{axis + 1}, shape, {place.id()})
                        .Widen();
  const Term is_inside =
      Equal(place, ClampIndex(place, 0, x.shape()[axis] - 1));
  return Sum(summand(Select(is_inside, taps, taps.Scalar(0))), {axis})
      .Reshape(x.shape());
}

Term SumWindow(Term x, const Window& window, Summand summand) {
  return (UpperBound(window.taps()) > kMaxUnrolledTaps
              ? SumInLoop
              : SumUnrolled)(x, window, summand);
}

// What each square is multiplied by.
double Weight(const Call& call) {
  return call.attributes.Float("alpha") /
         std::pow(call.attributes.Int("size"), Windows(call).size());
}

// k + weight·Σ x².
Term Base(const Call& call, Term x) {
  Summand summand = Square;
  for (const Window& window : Windows(call)) {
    x = SumWindow(x, window, summand);
    summand = Itself;
  }
  return Linear(summand(x), Weight(call), call.attributes.Float("k"));
}

Term Power(Term base, double beta) {
  if (beta != 0.5 && beta != 0.75) return Apply(kPow, base, base.Scalar(beta));
  const Term root = Apply(kSqrt, base);
  return beta == 0.5 ? root : root * Apply(kSqrt, root);
}

}  // namespace

std::vector<Term> LocalResponse(const Call& call) {
  const bool saves_base = call.results.size() > 1;
  const Term w = Base(call, call.stored(0));
  const Term y = call.operand(0) / Power(w, call.attributes.Float("beta"));
  if (saves_base) return {y, w};
  return {y};
}

Term LocalResponseBackward(const Call& call) {
  const double beta = call.attributes.Float("beta");
  const std::optional<Term> saved = call.option(2);
  const Term w = saved ? *saved : Base(call, call.stored(1));
  const Term x = call.operand(1);
  const Term direct = call.operand(0) / Power(w, beta);

  // An element is in the windows of those that lie in its mirrored window.
  Term sum = direct * x / w;
  for (const auto& [axis, before, after] : Windows(call)) {
    sum = SumWindow(sum, {axis, after, before}, Itself);
  }
  return direct + x * (-2 * beta * Weight(call)) * sum;
}

}  // namespace weldnn::decompose
