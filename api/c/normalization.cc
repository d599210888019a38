// The C ABI's normalization descriptors.

#include "weldnn/normalization.h"

#include "api/c/handles.h"

using weldnn::Invalid;
using weldnn::Normalization;
using weldnn::PropagationKind;
namespace c = weldnn::c;

// NOLINTNEXTLINE(readability-identifier-naming)
struct weldnn_normalization {
  Normalization value;
  c::PortList inputs{value.inputs()};
  c::PortList optional_inputs{value.optional_inputs()};
  c::PortList outputs{value.outputs()};
};

namespace {

static_assert(static_cast<int>(PropagationKind::kBackward) == WELDNN_BACKWARD &&
              static_cast<int>(PropagationKind::kBackwardWeights) ==
                  WELDNN_BACKWARD_WEIGHTS);

absl::StatusOr<weldnn::NormalizationDescriptor> FromC(
    const weldnn_normalization_descriptor& d) {
  if (d.kind < 0 || d.kind > WELDNN_BACKWARD_WEIGHTS)
    return Invalid("kind is ", d.kind, ", which is no propagation kind");
  const auto kind = static_cast<PropagationKind>(d.kind);
  WELDNN_ASSIGN_OR_RETURN(const weldnn::TensorType src, c::FromC(d.src));
  WELDNN_RETURN_IF_ERROR(
      c::CheckFlags("flags", d.flags,
                    d.algorithm == WELDNN_LOCAL_RESPONSE
                        ? WELDNN_WITHIN_CHANNEL
                        : WELDNN_USE_GLOBAL_STATS | WELDNN_USE_SCALE |
                              WELDNN_USE_SHIFT | WELDNN_FUSE_NORM_RELU));
  const auto has = [&](uint64_t flag) { return (d.flags & flag) != 0; };
  const weldnn::NormalizationFlags flags = {
      .use_global_stats = has(WELDNN_USE_GLOBAL_STATS),
      .use_scale = has(WELDNN_USE_SCALE),
      .use_shift = has(WELDNN_USE_SHIFT),
      .fuse_norm_relu = has(WELDNN_FUSE_NORM_RELU)};
  switch (d.algorithm) {
    case WELDNN_BATCH_NORM:
      return weldnn::BatchNormalizationDescriptor{kind, src, d.axis, d.epsilon,
                                                  flags};
    case WELDNN_GROUP_NORM:
      return weldnn::GroupNormalizationDescriptor{kind,     src,       d.axis,
                                                  d.groups, d.epsilon, flags};
    case WELDNN_LOCAL_RESPONSE:
      return weldnn::LocalResponseNormalizationDescriptor{
          kind,
          src,
          d.axis,
          d.window,
          d.alpha,
          d.beta,
          d.k,
          has(WELDNN_WITHIN_CHANNEL) ? weldnn::ResponseRegion::kWithin
                                     : weldnn::ResponseRegion::kAcross};
    default:
      return Invalid("algorithm is ", d.algorithm, ", which is none");
  }
}

}  // namespace

weldnn_status weldnn_normalization_create(
    weldnn_context* context, const weldnn_normalization_descriptor* descriptor,
    const weldnn_normalization* forward_hint,
    weldnn_normalization** normalization) {
  return c::Create(normalization, [&]() -> absl::StatusOr<Normalization> {
    WELDNN_REQUIRE(context, descriptor);
    WELDNN_ASSIGN_OR_RETURN(const auto known, c::ReadSized(descriptor));
    WELDNN_ASSIGN_OR_RETURN(const auto converted, FromC(known));
    return Normalization::Create(
        context->value, converted,
        forward_hint != nullptr ? &forward_hint->value : nullptr);
  });
}

void weldnn_normalization_destroy(weldnn_normalization* normalization) {
  delete normalization;
}

weldnn_ports weldnn_normalization_inputs(const weldnn_normalization* norm) {
  return norm != nullptr ? norm->inputs.view() : weldnn_ports{};
}

weldnn_ports weldnn_normalization_optional_inputs(
    const weldnn_normalization* norm) {
  return norm != nullptr ? norm->optional_inputs.view() : weldnn_ports{};
}

weldnn_ports weldnn_normalization_outputs(const weldnn_normalization* norm) {
  return norm != nullptr ? norm->outputs.view() : weldnn_ports{};
}

weldnn_status weldnn_normalization_run(const weldnn_normalization* norm,
                                       const weldnn_input* inputs,
                                       size_t input_count,
                                       const weldnn_output* outputs,
                                       size_t output_count) {
  return c::Call([&] {
    WELDNN_REQUIRE(norm);
    WELDNN_ASSIGN_OR_RETURN(
        const c::Buffers buffers,
        c::ToBuffers(inputs, input_count, outputs, output_count));
    return norm->value.Run(buffers.inputs, buffers.outputs);
  });
}
