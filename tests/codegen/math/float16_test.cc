#include <cmath>
#include <cstdint>
#include <numeric>
#include <vector>

#include "codegen/math/math.h"
#include "gtest/gtest.h"
#include "tests/codegen/math/harness.h"
#include "weldnn/number.h"

namespace weldnn::codegen {
namespace {

constexpr int kHalfCount = 1 << 16;

TEST(Float16, WidensEveryValue) {
  std::vector<uint16_t> halves(kHalfCount);
  std::iota(halves.begin(), halves.end(), 0);
  for (const Machine& machine : Machines()) {
    for (const int lanes : {1, 3, machine.target.lanes}) {
      const Loop loop([](Value x, Value) { return FromFloat16(x); },
                      Scalar::kU16, machine, lanes);
      const std::vector<float> floats = loop.Run<float>(halves, halves);
      for (const uint16_t half : halves) {
        ASSERT_PRED2(Same, floats[half], weldnn::FromFloat16(half))
            << machine.name << ", " << lanes << " lanes";
      }
    }
  }
}

// Each float16, each tie between two, and the floats next to those.
std::vector<float> RoundingEdges() {
  std::vector<float> edges;
  for (int half = 0; half < kHalfCount; ++half) {
    const float value = weldnn::FromFloat16(half);
    const float next = weldnn::FromFloat16(half + 1);
    const float tie =
        (value + (std::isinf(next) ? std::copysign(0x1p16F, next) : next)) / 2;
    for (const float x : {value, tie}) {
      edges.insert(edges.end(),
                   {std::nextafter(x, 0.0F), x, std::nextafter(x, 2 * x)});
    }
  }
  return edges;
}

TEST(Float16, NarrowsToNearestEven) {
  std::vector<float> floats = RoundingEdges();
  for (const float x : Walk(0, kFloatCount, 65521)) floats.push_back(x);
  std::vector<float> expected;
  for (const float x : floats)
    expected.push_back(weldnn::FromFloat16(weldnn::ToFloat16(x)));

  for (const Machine& machine : Machines()) {
    for (const int lanes : {1, 3, machine.target.lanes}) {
      const Loop loop([](Value x, Value) { return ToFloat16(x); }, Scalar::kF32,
                      machine, lanes);
      const std::vector<uint16_t> halves = loop.Run<uint16_t>(floats, floats);
      for (size_t i = 0; i < floats.size(); ++i) {
        ASSERT_PRED2(Same, weldnn::FromFloat16(halves[i]), expected[i])
            << "of " << floats[i] << " on " << machine.name << ", " << lanes
            << " lanes";
      }
    }
  }
}

}  // namespace
}  // namespace weldnn::codegen
