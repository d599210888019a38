// Trains a batch norm layer's scale and shift by gradient descent, through the
// descriptor API, until the layer does what another one does.
//
//   tools/bazel run //examples:train_norm

#include <cmath>
#include <cstddef>
#include <cstdio>
#include <vector>

#include "weldnn/weldnn.h"

namespace {

using Floats = std::vector<float>;
using weldnn::Normalization;
using weldnn::PropagationKind;

constexpr int kBatch = 64;
constexpr int kChannels = 3;
constexpr int kSteps = 200;
constexpr float kLearningRate = 0.5;

// Batch norm and relu, with what the backward pass needs of the forward one.
struct Layer {
  Normalization forward;
  Normalization backward;
  Floats scale = Floats(kChannels, 1);
  Floats shift = Floats(kChannels, 0);
  Floats mean = Floats(kChannels);
  Floats variance = Floats(kChannels);
  std::vector<std::byte> workspace =
      std::vector<std::byte>(forward.workspace_bytes());

  absl::Status Forward(const Floats& x, Floats& y) {
    return forward.Run({{"src", x}, {"scale", scale}, {"shift", shift}},
                       {{"dst", y},
                        {"mean", mean},
                        {"variance", variance},
                        {"workspace", workspace}});
  }

  absl::Status Descend(const Floats& x, const Floats& dy) {
    Floats diff_scale(kChannels);
    Floats diff_shift(kChannels);
    WELDNN_RETURN_IF_ERROR(
        backward.Run({{"diff_dst", dy},
                      {"src", x},
                      {"mean", mean},
                      {"variance", variance},
                      {"workspace", workspace}},
                     {{"diff_scale", diff_scale}, {"diff_shift", diff_shift}}));
    for (int c = 0; c < kChannels; ++c) {
      scale[c] -= kLearningRate * diff_scale[c];
      shift[c] -= kLearningRate * diff_shift[c];
    }
    return absl::OkStatus();
  }
};

absl::StatusOr<Layer> MakeLayer() {
  WELDNN_ASSIGN_OR_RETURN(auto context, weldnn::Context::Create());
  weldnn::BatchNormalizationDescriptor descriptor = {
      .kind = PropagationKind::kForwardTraining,
      .src = {weldnn::DataType::kFloat32, {kBatch, kChannels}},
      .flags = {.use_scale = true, .use_shift = true, .fuse_norm_relu = true}};
  WELDNN_ASSIGN_OR_RETURN(auto forward,
                          Normalization::Create(context, descriptor));
  // No layer comes before this one, so nothing needs diff_src.
  descriptor.kind = PropagationKind::kBackwardWeights;
  WELDNN_ASSIGN_OR_RETURN(auto backward,
                          Normalization::Create(context, descriptor, &forward));
  return Layer{forward, backward};
}

absl::Status Train() {
  Floats x(kBatch * kChannels);
  for (size_t i = 0; i < x.size(); ++i) x[i] = 5 + 2 * std::sin(i);

  WELDNN_ASSIGN_OR_RETURN(Layer layer, MakeLayer());
  Layer teacher = layer;
  teacher.scale = {2, 0.5, 1.5};
  teacher.shift = {1, 0.25, -0.25};
  Floats target(x.size());
  WELDNN_RETURN_IF_ERROR(teacher.Forward(x, target));

  Floats y(x.size());
  Floats dy(x.size());
  for (int step = 0; step <= kSteps; ++step) {
    WELDNN_RETURN_IF_ERROR(layer.Forward(x, y));
    float loss = 0;
    for (size_t i = 0; i < x.size(); ++i) {
      const float error = y[i] - target[i];
      loss += error * error / kBatch;
      dy[i] = 2 * error / kBatch;
    }
    if (step % 50 == 0) std::printf("step %3d: loss %.4f\n", step, loss);
    WELDNN_RETURN_IF_ERROR(layer.Descend(x, dy));
  }
  for (int c = 0; c < kChannels; ++c) {
    std::printf("channel %d: scale %.2f, shift %.2f\n", c, layer.scale[c],
                layer.shift[c]);
  }
  return absl::OkStatus();
}

}  // namespace

int main() {
  const absl::Status status = Train();
  if (!status.ok()) std::fprintf(stderr, "%s\n", status.ToString().c_str());
  return status.ok() ? 0 : 1;
}
