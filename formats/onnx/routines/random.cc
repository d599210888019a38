// Random numbers. Each node has a stream of its own, which goes on from call to
// call. A node with a seed draws the numbers that it does in ONNX Runtime. So
// the distributions are spelled out: those of <random> differ between versions.

#include <algorithm>
#include <cmath>
#include <optional>
#include <random>
#include <utility>
#include <vector>

#include "base/fork.h"
#include "formats/onnx/routines/elements.h"
#include "formats/onnx/routines/routines.h"

namespace weldnn::onnx {
namespace {

using Engine = std::minstd_rand0;

// From 0 up to, but not including, 1. Each digit is one number of the engine.
template <typename T>
T Fraction(Engine& engine) {
  constexpr auto kBase = static_cast<T>(Engine::max() - Engine::min() + 1);
  T x = static_cast<T>(engine() - Engine::min()) / kBase;
  if (sizeof(T) > sizeof(float))
    x = (x + static_cast<T>(engine() - Engine::min())) / kBase;
  return std::min(x, std::nextafter(T{1}, T{0}));
}

// Marsaglia's polar method, which gives two at a time.
class UnitNormal {
 public:
  float operator()(Engine& engine) {
    if (spare_) return *std::exchange(spare_, std::nullopt);
    while (true) {
      const float x = 2 * Fraction<float>(engine) - 1;
      const float y = 2 * Fraction<float>(engine) - 1;
      const float square = x * x + y * y;
      if (square > 1 || square == 0) continue;
      const float factor = std::sqrt(-2 * std::log(square) / square);
      spare_ = x * factor;
      return y * factor;
    }
  }

 private:
  std::optional<float> spare_;
};

// A tensor of the attribute "dtype", or else of `type`'s. `draw(engine, i)`
// gives its elements, in order.
template <typename T, typename Draw>
Results Drawn(Call& call, TensorType type, uint8_t fixed_axes, Draw draw) {
  const std::optional<int64_t> dtype = call.Find<int64_t>("dtype");
  if (dtype) {
    WELDNN_ASSIGN_OR_RETURN(type.data_type, ToDataType(*dtype));
  }
  constexpr DataType kDrawn =
      std::is_floating_point_v<T> ? DataType::kFloat32 : DataType::kInt64;
  WELDNN_ASSIGN_OR_RETURN(Tensor y, NewTensor({kDrawn, type.shape}));
  RoutineState& state = call.state();
  const Number seed = call.Float("seed", state.seed);
  {
    const ForkSafeLock lock(state.mutex);
    if (!state.engine) {
      state.engine.emplace(
          static_cast<uint32_t>(seed.CastTo(DataType::kInt64).As<int64_t>()));
    }
    for (int64_t i = 0, count = type.element_count(); i < count; ++i)
      MutableElements<T>(y)[i] = draw(*state.engine, i);
  }
  WELDNN_ASSIGN_OR_RETURN(y, Converted(y, type.data_type));
  return Data{Datum::Of(y, fixed_axes, dtype && IsBool(*dtype))};
}

// Like the first input, or else of the attribute "shape".
template <typename Distribution>
Results Sample(Call& call, Distribution distribution) {
  const auto draw = [&](Engine& engine, int64_t) {
    return distribution(engine);
  };
  if (call.Has(0)) {
    WELDNN_ASSIGN_OR_RETURN(const Tensor like, call.Input(0));
    return Drawn<float>(call, like.type, call[0].fixed_axes, draw);
  }
  WELDNN_ASSIGN_OR_RETURN(const Shape shape, call.Required<Shape>("shape"));
  return Drawn<float>(call, {DataType::kFloat32, shape}, Datum::kAllAxes, draw);
}

Results Normal(Call& call) {
  const auto mean = static_cast<float>(call.Float("mean", 0));
  const auto scale = static_cast<float>(call.Float("scale", 1));
  return Sample(call, [&, unit = UnitNormal()](Engine& engine) mutable {
    return unit(engine) * scale + mean;
  });
}

Results Uniform(Call& call) {
  const auto low = static_cast<float>(call.Float("low", 0));
  const auto high = static_cast<float>(call.Float("high", 1));
  return Sample(call, [&](Engine& engine) {
    return Fraction<float>(engine) * (high - low) + low;
  });
}

Results Bernoulli(Call& call) {
  WELDNN_ASSIGN_OR_RETURN(const Tensor p, call.InputAs(0, DataType::kFloat64));
  return Drawn<float>(call, call[0].tensor.type, call[0].fixed_axes,
                      [&](Engine& engine, int64_t i) {
                        return Fraction<float>(engine) < Elements<double>(p)[i];
                      });
}

Results Multinomial(Call& call) {
  WELDNN_ASSIGN_OR_RETURN(const Tensor x,
                          call.InputAs(0, DataType::kFloat64, 2, 2));
  const int64_t samples = call.Int("sample_size", 1);
  const int64_t classes = x.type.shape[1];
  if (classes == 0) return Invalid("there are no classes to draw from");
  std::vector<double> sums(classes);
  const auto sum_up = [&](absl::Span<const double> logits) {
    double top = -INFINITY;
    for (const double logit : logits)
      top = std::isfinite(logit) ? std::max(top, logit) : top;
    double sum = 0;
    for (int64_t i = 0; i < classes; ++i) {
      sum += std::isfinite(logits[i]) ? std::exp(logits[i] - top) : 0;
      sums[i] = sum;
    }
  };
  return Drawn<int64_t>(
      call, {DataType::kInt32, {x.type.shape[0], samples}},
      call[0].fixed_axes | 2, [&](Engine& engine, int64_t i) {
        if (i % samples == 0)
          sum_up({Elements<double>(x) + i / samples * classes, sums.size()});
        const double at = Fraction<double>(engine);
        return std::upper_bound(sums.begin(), sums.end() - 1,
                                at * sums.back()) -
               sums.begin();
      });
}

constexpr Routine kRoutines[] = {
    {"Bernoulli", 1, 1, Bernoulli},   {"Multinomial", 1, 1, Multinomial},
    {"RandomNormal", 0, 0, Normal},   {"RandomNormalLike", 1, 1, Normal},
    {"RandomUniform", 0, 0, Uniform}, {"RandomUniformLike", 1, 1, Uniform},
};

}  // namespace

absl::Span<const Routine> RandomRoutines() { return kRoutines; }

}  // namespace weldnn::onnx
