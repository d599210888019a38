#include "tests/random/oracle.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <random>

#include "base/status.h"
#include "ops/reference/evaluate.h"

namespace weldnn::test {
namespace {

// Each pattern of noise is tried with both signs, so that one of the two runs
// crosses a threshold that is near. A last run has no sign: it rounds to a
// coarse grid instead, on which numbers that are near become equal.
constexpr int kMostPatterns = 24;

// An operator's relative error, at most.
double Noise(DataType type) { return type == DataType::kFloat16 ? 1e-3 : 1e-5; }

// Whether the operator, given the same bits, must give the same bits.
bool IsExact(Op op) {
  using enum Op;
  static constexpr std::array kExact = {
      kAbs,          kArgMax,         kArgMin,    kCast,      kCeil,
      kClamp,        kConcat,         kEqual,     kExpand,    kFloor,
      kGather,       kGatherElements, kGatherND,  kGreater,   kGreaterOrEqual,
      kIdentity,     kIsInfinite,     kIsNaN,     kLesser,    kLesserOrEqual,
      kMax,          kMaxPool2d,      kMin,       kNeg,       kNotEqual,
      kPad,          kQuantizeLinear, kReduceMax, kReduceMin, kRelu,
      kReluBackward, kReshape,        kReverse,   kRoundEven, kScatterElements,
      kScatterND,    kSign,           kSlice,     kSplit,     kTile,
      kTranspose,    kTriangular,     kWhere};
  return std::ranges::count(kExact, op) > 0;
}

// The mean size of the elements.
double TypicalSize(const Tensor& tensor) {
  const int64_t count = tensor.type.element_count();
  double sum = 0;
  for (int64_t i = 0; i < count; ++i) {
    if (const auto x = tensor.Get(i).As<double>(); std::isfinite(x))
      sum += std::abs(x);
  }
  return sum / static_cast<double>(count);
}

// The part of an operator's error that does not shrink with the element.
double LeastError(Op op, const Tensor& result) {
  if (op == Op::kConv2d) return 4e-5 * TypicalSize(result);  // Winograd's.
  // It takes a gate from 1.
  return op == Op::kGru || op == Op::kGruCell ? FLT_EPSILON : 0;
}

// Without the elements whose squares a kernel may flush to zero.
Tensor FlushSquares(const Tensor& tensor) {
  return MakeTensor(tensor.type, [&](int64_t i) {
    const auto x = tensor.Get(i).As<double>();
    return x * x < FLT_MIN ? 0 : x;
  });
}

// Moves `x` by less than `noise` of itself.
double ToGrid(double x, double noise) {
  if (x == 0 || !std::isfinite(x)) return x;
  const double step = std::ldexp(2, std::ilogb(x) + std::ilogb(noise));
  return std::round(x / step) * step;
}

class Disturbance {
 public:
  Disturbance(int pattern, int sign) : random_(pattern), sign_(sign) {}

  // Disturbing the operands stands for what is rounded on the way to a result.
  std::vector<Tensor> Evaluate(const Sample& sample) {
    std::vector<Tensor> tensors = LeavesOf(sample);
    for (const Node& node : sample.graph.nodes) {
      if (IsExact(node.op)) {
        EvaluateNode(sample.graph, node, tensors);
        continue;
      }
      if (node.op == Op::kResample2d &&
          !IsFloat(tensors[node.operands[0]].type.data_type)) {
        tensors[node.results[0]] =
            ResampleIntegers(sample.graph, node, tensors[node.operands[0]]);
        continue;
      }
      std::vector<Tensor> disturbed = tensors;
      for (const ValueId id : node.operands) {
        // A negative base has only whole powers.
        if (id != kNoValue && node.op != Op::kPow)
          disturbed[id] = Disturb(tensors[id], 0);
      }
      if (sign_ < 0 && node.op == Op::kReduceL2)
        disturbed[node.operands[0]] = FlushSquares(disturbed[node.operands[0]]);
      EvaluateNode(sample.graph, node, disturbed);
      for (const ValueId id : node.results)
        tensors[id] =
            Disturb(disturbed[id], LeastError(node.op, disturbed[id]));
    }
    return tensors;
  }

 private:
  // They are interpolated as floats, so a tie may go either way.
  Tensor ResampleIntegers(const Graph& graph, const Node& node,
                          const Tensor& x) {
    const auto cast = [](const Tensor& tensor, DataType type) {
      return MakeTensor({type, tensor.type.shape},
                        [&](int64_t i) { return tensor.Get(i); });
    };
    const Tensor real = Disturb(cast(x, DataType::kFloat32), 0);
    const TensorType type = {
        DataType::kFloat32, graph.values[node.results[0]].type.shape.numbers()};
    return cast(reference::Evaluate(node.op, {&real}, node.attributes, {type})
                    .value()[0],
                x.type.data_type);
  }

  Tensor Disturb(const Tensor& tensor, double at_least) {
    if (!IsFloat(tensor.type.data_type)) return tensor;
    const double noise = Noise(tensor.type.data_type);
    return MakeTensor(tensor.type, [&](int64_t i) {
      const auto x = tensor.Get(i).As<double>();
      if (sign_ == 0) return ToGrid(x, noise);
      const double share =
          sign_ * (static_cast<double>(random_()) * 0x1p-31 - 1);
      // Some kernels flush subnormal numbers.
      if (sign_ < 0 && at_least == 0 && std::abs(x) < FLT_MIN) return x * 0;
      return std::isfinite(x) && (x != 0 || at_least > 0)
                 ? x + share * std::max(noise * std::abs(x), at_least)
                 : x;
    });
  }

  std::mt19937 random_;
  int sign_;
};

// Infinite where it is a matter of kind, as between integers.
double Distance(const Tensor& a, const Tensor& b, int64_t i) {
  if (!IsFloat(a.type.data_type))
    return a.Get(i).As<uint64_t>() == b.Get(i).As<uint64_t>() ? 0 : INFINITY;
  const auto x = a.Get(i).As<double>();
  const auto y = b.Get(i).As<double>();
  if (x == y || (std::isnan(x) && std::isnan(y))) return 0;
  return std::isnan(x - y) ? INFINITY : std::abs(x - y);
}

struct Suspect {
  size_t output;
  int64_t element;
  double error;
};

}  // namespace

absl::Status Judge(const Sample& sample, absl::Span<const Tensor> expected,
                   absl::Span<const Tensor> actual) {
  WELDNN_ASSIGN_OR_RETURN(const Sample fixed, sample.Fixed());
  std::vector<Suspect> suspects;
  bool is_vague = false;
  for (size_t i = 0; i < expected.size(); ++i) {
    if (actual[i].type != expected[i].type) {
      return Invalid("output ", i, " is ", ToString(actual[i].type), ", not ",
                     ToString(expected[i].type));
    }
    const int64_t count = expected[i].type.element_count();
    const double typical = TypicalSize(expected[i]);
    const double noise = Noise(expected[i].type.data_type);
    int64_t far_off = 0;
    for (int64_t j = 0; j < count; ++j) {
      const double error = Distance(actual[i], expected[i], j);
      const double size = typical + std::abs(expected[i].Get(j).As<double>());
      if (error <= noise * size && std::isfinite(error)) continue;
      if (error > 0) suspects.push_back({i, j, error});
      if (error > 0.05 * size) ++far_off;
    }
    is_vague = is_vague || far_off * 20 > count;
  }

  for (int run = 0; run <= 2 * kMostPatterns && !suspects.empty(); ++run) {
    const int sign = run == 2 * kMostPatterns ? 0 : 1 - 2 * (run % 2);
    const std::vector<Tensor> disturbed =
        Disturbance(run / 2, sign).Evaluate(fixed);
    std::erase_if(suspects, [&](const Suspect& suspect) {
      const Tensor& other =
          disturbed[fixed.graph.outputs[suspect.output].value];
      const Tensor& own = expected[suspect.output];
      const double moved = Distance(other, own, suspect.element);
      // A chaotic recurrence may end anywhere, and so gets no verdict.
      return suspect.error <= 2 * moved ||
             (is_vague && moved > TypicalSize(own) / 2);
    });
  }
  if (suspects.empty()) {
    return is_vague ? absl::UnknownError("rounding decides much of an output")
                    : absl::OkStatus();
  }
  const auto [output, element, error] =
      std::ranges::max(suspects, {}, &Suspect::error);
  return Invalid("element ", element, " of output ", output, " is ",
                 actual[output].Get(element).ToString(), ", not ",
                 expected[output].Get(element).ToString(), " (",
                 suspects.size(), " are wrong)");
}

}  // namespace weldnn::test
