#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "ops/reference/elements.h"
#include "ops/reference/families.h"

namespace weldnn::reference {
namespace {

// Dividing last keeps a coordinate exact where it falls between two cells.
double InputCoordinate(int64_t output, int64_t inputs, int64_t outputs) {
  const auto size = static_cast<double>(inputs);
  const double centre =
      (static_cast<double>(output) + 0.5) * size / static_cast<double>(outputs);
  return std::clamp(centre - 0.5, 0.0, size - 1);
}

double Interpolate(double coordinate,
                   absl::FunctionRef<double(double)> sample) {
  const double low = std::floor(coordinate);
  const double t = coordinate - low;
  if (t == 0) return sample(low);
  return sample(low) * (1 - t) + sample(low + 1) * t;
}

}  // namespace

void Resample2d(const Call& call) {
  const Tensor& input = call.operand(0);
  const std::vector<int64_t>& axes = call.attributes.Ints("axes");
  const bool linear = call.attributes.String("mode") == "linear";
  Fill(call.result(), [&](const Index& index) {
    const auto coordinate = [&](int64_t axis) {
      return InputCoordinate(index[axis], input.type.shape[axis],
                             call.result().type.shape[axis]);
    };
    Index from = index;
    const auto sample = [&](double y, double x) {
      from[axes[0]] = static_cast<int64_t>(y);
      from[axes[1]] = static_cast<int64_t>(x);
      return Real(input, from);
    };
    const double y = coordinate(axes[0]);
    const double x = coordinate(axes[1]);
    if (!linear) return sample(std::ceil(y - 0.5), std::ceil(x - 0.5));
    return Interpolate(y, [&](double row) {
      return Interpolate(x, [&](double column) { return sample(row, column); });
    });
  });
}

}  // namespace weldnn::reference
