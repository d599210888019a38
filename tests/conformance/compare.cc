#include "tests/conformance/compare.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/status.h"

namespace weldnn::conformance {
namespace {

int64_t Float32Rank(float value) {
  const int64_t magnitude = std::bit_cast<uint32_t>(std::abs(value));
  return value < 0 ? -magnitude : magnitude;
}

template <typename T>
uint64_t Gap(T a, T b) {
  return static_cast<uint64_t>(std::max(a, b)) -
         static_cast<uint64_t>(std::min(a, b));
}

// Between two values of `type`.
uint64_t UlpDistance(DataType type, Number a, Number b) {
  if (type == DataType::kFloat32) {
    return Gap(Float32Rank(a.As<float>()), Float32Rank(b.As<float>()));
  }
  if (type == DataType::kFloat16) {
    if (a.As<double>() == b.As<double>()) return 0;  // Zeros of either sign.
    return Gap(ToFloat16(a.As<double>()), ToFloat16(b.As<double>()));
  }
  if (IsSigned(type)) return Gap(a.As<int64_t>(), b.As<int64_t>());
  return Gap(a.As<uint64_t>(), b.As<uint64_t>());
}

}  // namespace

bool IsWithin(const Tolerance& tolerance, DataType type, Number actual,
              Number expected) {
  const bool by_ulp = tolerance.metric == Tolerance::Metric::kUlp;
  if (by_ulp) expected = expected.CastTo(type);
  const auto got = actual.As<double>();
  const auto wanted = expected.As<double>();
  if (std::isnan(wanted)) return std::isnan(got);
  if (!std::isfinite(got) || !std::isfinite(wanted)) return got == wanted;
  if (!by_ulp) return std::abs(got - wanted) <= tolerance.value;
  return UlpDistance(type, actual, expected) <=
         static_cast<uint64_t>(tolerance.value);
}

absl::Status Compare(const Tolerance& tolerance, const Tensor& actual,
                     absl::FunctionRef<Number(int64_t)> expected) {
  const int64_t count = actual.type.element_count();
  int64_t misses = 0;
  int64_t first = 0;
  for (int64_t i = 0; i < count; ++i) {
    if (IsWithin(tolerance, actual.type.data_type, actual.Get(i),
                 expected(i))) {
      continue;
    }
    if (misses++ == 0) first = i;
  }
  if (misses == 0) return absl::OkStatus();
  return Invalid(misses, " of ", count, " elements are off by more than ",
                 tolerance.value,
                 tolerance.metric == Tolerance::Metric::kUlp ? " ULP" : "",
                 "; element ", first, " is ", actual.Get(first).ToString(),
                 ", but should be ", expected(first).ToString());
}

}  // namespace weldnn::conformance
