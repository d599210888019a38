// Shape inference, one function for each family of operators. Each follows the
// steps of the WebNN specification, and completes the attributes whose defaults
// depend on shapes.

#ifndef WELDNN_OPS_SHAPES_INFERENCE_H_
#define WELDNN_OPS_SHAPES_INFERENCE_H_

#include "absl/status/statusor.h"
#include "ops/shapes/call.h"

namespace weldnn {

// elementwise.cc
absl::StatusOr<Shapes> InferBroadcast(Call& call);
absl::StatusOr<Shapes> InferClamp(Call& call);
absl::StatusOr<Shapes> InferQuantization(Call& call);

// product.cc
absl::StatusOr<Shapes> InferMatmul(Call& call);
absl::StatusOr<Shapes> InferGemm(Call& call);

// window.cc
absl::StatusOr<Shapes> InferConv2d(Call& call);
absl::StatusOr<Shapes> InferConvTranspose2d(Call& call);
absl::StatusOr<Shapes> InferPool2d(Call& call);
absl::StatusOr<Shapes> InferResample2d(Call& call);

// reduction.cc
absl::StatusOr<Shapes> InferAlongAxis(Call& call);
absl::StatusOr<Shapes> InferReduction(Call& call);
absl::StatusOr<Shapes> InferArgMinMax(Call& call);
absl::StatusOr<Shapes> InferBatchNormalization(Call& call);
absl::StatusOr<Shapes> InferInstanceNormalization(Call& call);
absl::StatusOr<Shapes> InferLayerNormalization(Call& call);

// extensions.cc
absl::StatusOr<Shapes> InferGroupNormalization(Call& call);
absl::StatusOr<Shapes> InferNormalizationTraining(Call& call);
absl::StatusOr<Shapes> InferNormalizationBackward(Call& call);
absl::StatusOr<Shapes> InferLocalResponse(Call& call);
absl::StatusOr<Shapes> InferReluBackward(Call& call);
absl::StatusOr<Shapes> InferRange(Call& call);

// movement.cc
absl::StatusOr<Shapes> InferConcat(Call& call);
absl::StatusOr<Shapes> InferExpand(Call& call);
absl::StatusOr<Shapes> InferPad(Call& call);
absl::StatusOr<Shapes> InferReshape(Call& call);
absl::StatusOr<Shapes> InferReverse(Call& call);
absl::StatusOr<Shapes> InferSlice(Call& call);
absl::StatusOr<Shapes> InferSplit(Call& call);
absl::StatusOr<Shapes> InferTile(Call& call);
absl::StatusOr<Shapes> InferTranspose(Call& call);

// indexing.cc
absl::StatusOr<Shapes> InferGather(Call& call);
absl::StatusOr<Shapes> InferGatherElements(Call& call);
absl::StatusOr<Shapes> InferGatherND(Call& call);
absl::StatusOr<Shapes> InferScatterElements(Call& call);
absl::StatusOr<Shapes> InferScatterND(Call& call);

// recurrent.cc
absl::StatusOr<Shapes> InferRecurrent(Call& call);

}  // namespace weldnn

#endif  // WELDNN_OPS_SHAPES_INFERENCE_H_
