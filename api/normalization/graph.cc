#include "api/normalization/graph.h"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "base/arithmetic.h"
#include "base/status.h"
#include "weldnn/builder.h"

namespace weldnn {
namespace {

using enum DataType;
using enum PropagationKind;

// The relu workspace. The flat tensor is cut into eight planes, and bit p of
// byte i says whether element i of plane p passes its gradient. So packing and
// unpacking are elementwise work on whole vectors.
constexpr int kPlanes = 8;

TensorType MaskType(const TensorType& src) {
  return {kUint8, {CeilDiv(src.element_count(), kPlanes)}};
}

Operand PackMask(GraphBuilder& b, Operand dst) {
  const TensorType& type = b.TypeOf(dst);
  const int64_t count = type.element_count();
  const int64_t bytes = MaskType(type).shape[0];
  const Operand flat = b.Reshape(dst, {count});
  std::optional<Operand> bits;
  for (int plane = 0; plane * bytes < count; ++plane) {
    const int64_t length = std::min(bytes, count - plane * bytes);
    const Operand values =
        b.Pad(b.Slice(flat, {plane * bytes}, {length}), {0}, {bytes - length});
    // Not "greater than 0", since NaN passes.
    const Operand bit =
        b.Where(b.LesserOrEqual(values, b.Constant(type.data_type, 0)),
                b.Constant(kInt32, 0), b.Constant(kInt32, 1 << plane));
    bits = bits ? b.Add(*bits, bit) : bit;
  }
  return b.Cast(*bits, kUint8);
}

Operand ApplyMask(GraphBuilder& b, Operand mask, Operand diff_dst) {
  const TensorType& type = b.TypeOf(diff_dst);
  const int64_t bytes = MaskType(type).shape[0];
  // A product that wraps moves a plane's bit into the sign.
  std::vector<int32_t> shifts(kPlanes);
  for (int plane = 0; plane < kPlanes; ++plane) {
    shifts[plane] = static_cast<int32_t>(1U << (31 - plane));
  }
  const auto in_order = [&](Operand x) {
    const Operand flat =
        b.Reshape(b.Expand(x, {kPlanes, bytes}), {kPlanes * bytes});
    return b.Reshape(b.Slice(flat, {0}, {type.element_count()}), type.shape);
  };
  const Operand signs =
      b.Mul(b.Cast(in_order(mask), kInt32),
            in_order(b.Constant({kInt32, {kPlanes, 1}}, shifts)));
  return b.Where(b.Lesser(signs, b.Constant(kInt32, 0)), diff_dst,
                 b.Constant(type.data_type, 0));
}

// Batch norm, or with `groups` group norm.
class SetNormalization {
 public:
  SetNormalization(const BatchNormalizationDescriptor& descriptor,
                   std::optional<int64_t> groups)
      : d_(descriptor), groups_(groups) {}

  absl::StatusOr<Graph> Build(const Given& given) && {
    // The operator checks the shape and says what the statistics look like.
    GraphBuilder trial;
    statistics_ = trial.TypeOf(Train(trial, trial.Input("src", d_.src))[1]);
    WELDNN_RETURN_IF_ERROR(trial.status());
    return b_.Build(IsForward(d_.kind) ? Forward() : Backward(given));
  }

 private:
  std::vector<Operand> Train(GraphBuilder& b, Operand src,
                             std::optional<Operand> scale = std::nullopt,
                             std::optional<Operand> shift = std::nullopt) {
    const BatchNormalizationOptions options = {scale, shift, d_.axis,
                                               d_.epsilon};
    return groups_ ? b.GroupNormalizationTraining(src, *groups_, options)
                   : b.BatchNormalizationTraining(src, options);
  }

  std::optional<Operand> ChannelsIf(bool present, const std::string& name) {
    if (!present) return std::nullopt;
    return b_.Input(name, {d_.src.data_type, {d_.src.shape[d_.axis]}});
  }

  NamedOperands Forward() {
    const Operand src = b_.Input("src", d_.src);
    const std::optional<Operand> scale =
        ChannelsIf(d_.flags.use_scale, "scale");
    const std::optional<Operand> shift =
        ChannelsIf(d_.flags.use_shift, "shift");
    NamedOperands outputs;
    if (d_.flags.use_global_stats) {
      const Operand mean = b_.Input("mean", statistics_);
      const Operand variance = b_.Input("variance", statistics_);
      outputs.emplace_back(
          "dst",
          groups_ ? b_.GroupNormalization(
                        src, *groups_,
                        {scale, shift, mean, variance, d_.axis, d_.epsilon})
                  : b_.BatchNormalization(src, mean, variance,
                                          {scale, shift, d_.axis, d_.epsilon}));
    } else {
      const std::vector<Operand> results = Train(b_, src, scale, shift);
      outputs = {
          {"dst", results[0]}, {"mean", results[1]}, {"variance", results[2]}};
      if (d_.kind == kForwardInference) outputs.resize(1);
    }
    if (d_.flags.fuse_norm_relu) {
      const Operand dst = outputs[0].second = b_.Relu(outputs[0].second);
      if (d_.kind == kForwardTraining) {
        outputs.emplace_back(kWorkspaceArgument, PackMask(b_, dst));
      }
    }
    return outputs;
  }

  NamedOperands Backward(const Given& given) {
    const NormalizationFlags& flags = d_.flags;
    Operand diff_dst = b_.Input("diff_dst", d_.src);
    const Operand src = b_.Input("src", d_.src);
    const Operand mean = b_.Input("mean", statistics_);
    const Operand variance = b_.Input("variance", statistics_);
    const std::optional<Operand> scale = ChannelsIf(flags.use_scale, "scale");
    ChannelsIf(flags.use_shift, "shift");  // Accepted, and never read.
    const bool takes_sums = d_.kind == kBackwardData && !groups_;
    const std::optional<Operand> diff_scale =
        ChannelsIf(takes_sums && flags.use_scale, "diff_scale");
    const std::optional<Operand> diff_shift =
        ChannelsIf(takes_sums && flags.use_shift, "diff_shift");
    if (flags.fuse_norm_relu) {
      const Operand mask =
          b_.Input(std::string(kWorkspaceArgument), MaskType(d_.src));
      diff_dst = ApplyMask(b_, mask, diff_dst);
    }

    const Gradients wanted = d_.kind == kBackward       ? Gradients::kAll
                             : d_.kind == kBackwardData ? Gradients::kData
                                                        : Gradients::kWeights;
    const std::vector<Operand> gradients =
        groups_
            ? b_.GroupNormalizationBackward(
                  diff_dst, src, mean, variance, *groups_,
                  {scale, d_.axis, d_.epsilon, flags.use_global_stats, wanted})
            : b_.BatchNormalizationBackward(
                  diff_dst, src, mean, variance,
                  {scale, given.diff_scale ? diff_scale : std::nullopt,
                   given.diff_shift ? diff_shift : std::nullopt, d_.axis,
                   d_.epsilon, flags.use_global_stats, wanted});
    NamedOperands outputs;
    if (wanted != Gradients::kWeights) {
      outputs.emplace_back("diff_src", gradients[0]);
    }
    if (wanted != Gradients::kData && flags.use_scale) {
      outputs.emplace_back("diff_scale", gradients[gradients.size() - 2]);
    }
    if (wanted != Gradients::kData && flags.use_shift) {
      outputs.emplace_back("diff_shift", gradients.back());
    }
    return outputs;
  }

  const BatchNormalizationDescriptor& d_;
  const std::optional<int64_t> groups_;
  GraphBuilder b_;
  TensorType statistics_;
};

absl::StatusOr<Graph> Build(const BatchNormalizationDescriptor& d,
                            const Given& given) {
  return SetNormalization(d, std::nullopt).Build(given);
}

absl::StatusOr<Graph> Build(const GroupNormalizationDescriptor& d,
                            const Given& given) {
  return SetNormalization({d.kind, d.src, d.axis, d.epsilon, d.flags}, d.groups)
      .Build(given);
}

// The workspace joins the node after validation, as graph/graph.h describes.
absl::StatusOr<Graph> Build(const LocalResponseNormalizationDescriptor& d,
                            const Given& given) {
  const LocalResponseNormalizationOptions options = {d.alpha, d.beta, d.k,
                                                     d.region, d.axis};
  const bool forward = IsForward(d.kind);
  GraphBuilder b;
  const Operand first = b.Input(forward ? "src" : "diff_dst", d.src);
  const Operand result =
      forward ? b.LocalResponseNormalization(first, d.size, options)
              : b.LocalResponseNormalizationBackward(
                    first, b.Input("src", d.src), d.size, options);
  WELDNN_ASSIGN_OR_RETURN(Graph graph,
                          b.Build({{forward ? "dst" : "diff_src", result}}));
  if (forward ? d.kind == kForwardTraining : given.local_response_workspace) {
    const auto workspace = static_cast<ValueId>(graph.values.size());
    graph.values.push_back({{kFloat32, d.src.shape}});
    Node& node = graph.nodes.back();
    (forward ? node.results : node.operands).push_back(workspace);
    (forward ? graph.outputs : graph.inputs)
        .push_back({std::string(kWorkspaceArgument), workspace});
  }
  return graph;
}

}  // namespace

absl::StatusOr<Graph> BuildNormalizationGraph(
    const NormalizationDescriptor& descriptor, const Given& given) {
  return std::visit([&](const auto& d) { return Build(d, given); }, descriptor);
}

}  // namespace weldnn
