// Runs normalization descriptors on seeded data, and says what they should
// give.

#ifndef WELDNN_TESTS_API_NORMALIZATION_HARNESS_H_
#define WELDNN_TESTS_API_NORMALIZATION_HARNESS_H_

#include <cstdint>
#include <set>
#include <string>

#include "gtest/gtest.h"
#include "weldnn/normalization.h"

namespace weldnn::test {

inline constexpr NormalizationFlags kWeights = {.use_scale = true,
                                                .use_shift = true};
inline constexpr NormalizationFlags kWeightsAndRelu = {
    .use_scale = true, .use_shift = true, .fuse_norm_relu = true};
inline constexpr NormalizationFlags kGlobalWeights = {
    .use_global_stats = true, .use_scale = true, .use_shift = true};

// Batch norm, unless it has groups or a window's size.
struct Problem {
  Shape shape;
  int64_t axis = 1;
  int64_t groups = 0;
  int64_t size = 0;
  ResponseRegion region = ResponseRegion::kAcross;
  DataType type = DataType::kFloat32;
};

std::string ToString(const Problem& problem);

// On three threads.
absl::StatusOr<Normalization> Create(const Problem& problem,
                                     PropagationKind kind,
                                     const NormalizationFlags& flags = {},
                                     const Normalization* hint = nullptr);

// Something for every input but the workspace.
NamedTensors Seeded(const Problem& problem);

// A copy that shares no memory.
Tensor Clone(const Tensor& tensor);
bool SameBits(const Tensor& a, const Tensor& b);

struct Binding {
  std::set<std::string> optional;  // The optional inputs to bind.
  bool in_place = false;
};

// Takes the inputs from `data`, and returns the outputs.
NamedTensors Execute(const Normalization& norm, const NamedTensors& data,
                     const Binding& binding = {});

// A forward_training pass that has run: `data` holds its results too.
struct Trained {
  explicit Trained(const Problem& problem,
                   const NormalizationFlags& flags = {});

  Normalization forward;
  NamedTensors data;
};

// What the reference evaluator makes of the equivalent graph: every result that
// it has. Backward with relu takes the forward dst from `data`.
NamedTensors Expected(const Problem& problem, PropagationKind kind,
                      const NormalizationFlags& flags, const NamedTensors& data,
                      const Binding& binding = {});

// Of every tensor in `actual` but the workspace, relative to its largest value.
testing::AssertionResult AreClose(const NamedTensors& actual,
                                  const NamedTensors& expected);

}  // namespace weldnn::test

#endif  // WELDNN_TESTS_API_NORMALIZATION_HARNESS_H_
