#include <cmath>
#include <cstdint>
#include <vector>

#include "ops/reference/elements.h"
#include "ops/reference/families.h"

namespace weldnn::reference {
namespace {

struct Statistics {
  double mean;
  double variance;
};

// The scale and the bias are the last two operands, and lie along `axes`.
void Normalize(const Call& call, const std::vector<int64_t>& axes,
               absl::FunctionRef<Statistics(const Index&)> statistics) {
  const Tensor* scale = call.operands[call.operands.size() - 2];
  const Tensor* bias = call.operands.back();
  const double epsilon = call.attributes.Float("epsilon");
  Fill(call.result(), [&](const Index& index) {
    const auto [mean, variance] = statistics(index);
    const Index parameter = Pick(index, axes);
    return (Real(call.operand(0), index) - mean) /
               std::sqrt(variance + epsilon) * RealOr(1, scale, parameter) +
           RealOr(0, bias, parameter);
  });
}

// The same, with the input's own statistics over `measured`.
void MeasureAndNormalize(const Call& call, const std::vector<int64_t>& measured,
                         const std::vector<int64_t>& axes) {
  const Tensor& x = call.operand(0);
  std::vector<Statistics> statistics;
  ForEachGroup(x, measured, [&](const Group& group) {
    const auto mean =
        Combine(Op::kReduceMean, x.type.data_type, group.values).As<double>();
    double squares = 0;
    for (const Number value : group.values) {
      squares += std::pow(value.As<double>() - mean, 2);
    }
    statistics.push_back(
        {mean, squares / static_cast<double>(group.values.size())});
  });
  Shape groups = x.type.shape;
  for (const int64_t axis : measured) groups[axis] = 1;
  Normalize(call, axes, [&](const Index& index) {
    return statistics[Offset(groups, index)];
  });
}

}  // namespace

void BatchNormalization(const Call& call) {
  const int64_t axis = call.attributes.Int("axis");
  const std::vector<double> means = ToDoubles(call.operand(1));
  const std::vector<double> variances = ToDoubles(call.operand(2));
  Normalize(call, {axis}, [&](const Index& index) {
    return Statistics{means[index[axis]], variances[index[axis]]};
  });
}

void InstanceNormalization(const Call& call) {
  if (call.attributes.String("layout") == "nchw") {
    MeasureAndNormalize(call, {2, 3}, {1});
  } else {
    MeasureAndNormalize(call, {1, 2}, {3});
  }
}

void LayerNormalization(const Call& call) {
  const std::vector<int64_t>& axes = call.attributes.Ints("axes");
  MeasureAndNormalize(call, axes, axes);
}

}  // namespace weldnn::reference
