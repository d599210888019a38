// One normalization at a time, forward or backward, on the caller's buffers.
// docs/normalization.md has the arguments of each propagation kind and flag.
//
//   WELDNN_ASSIGN_OR_RETURN(
//       Normalization norm,
//       Normalization::Create(context, BatchNormalizationDescriptor{
//           .kind = PropagationKind::kForwardTraining,
//           .src = {DataType::kFloat32, {32, 64, 56, 56}}}));
//   WELDNN_RETURN_IF_ERROR(norm.Run(
//       {{"src", x}}, {{"dst", y}, {"mean", mean}, {"variance", variance}}));

#ifndef WELDNN_NORMALIZATION_H_
#define WELDNN_NORMALIZATION_H_

#include <cstdint>
#include <memory>
#include <utility>
#include <variant>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "weldnn/context.h"
#include "weldnn/options.h"
#include "weldnn/port.h"
#include "weldnn/tensor_type.h"

namespace weldnn {

enum class PropagationKind : uint8_t {
  kForwardInference,
  kForwardTraining,
  kBackward,
  kBackwardData,
  kBackwardWeights,  // Batch norm only.
};

struct NormalizationFlags {
  bool use_global_stats = false;
  bool use_scale = false;
  bool use_shift = false;
  bool fuse_norm_relu = false;  // Batch norm only.
};

// In all three, `src` is row-major with its channels along `axis`, and is the
// type of dst and of their gradients too.
struct BatchNormalizationDescriptor {
  PropagationKind kind = PropagationKind::kForwardInference;
  TensorType src;
  int64_t axis = 1;
  double epsilon = 1e-5;
  NormalizationFlags flags;
};

struct GroupNormalizationDescriptor {
  PropagationKind kind = PropagationKind::kForwardInference;
  TensorType src;
  int64_t axis = 1;
  int64_t groups = 0;  // Must be set.
  double epsilon = 1e-5;
  NormalizationFlags flags;
};

struct LocalResponseNormalizationDescriptor {
  PropagationKind kind = PropagationKind::kForwardInference;
  TensorType src;
  int64_t axis = 1;
  int64_t size = 0;  // Must be set.
  double alpha = 1e-4;
  double beta = 0.75;
  double k = 1;
  ResponseRegion region = ResponseRegion::kAcross;
};

using NormalizationDescriptor =
    std::variant<BatchNormalizationDescriptor, GroupNormalizationDescriptor,
                 LocalResponseNormalizationDescriptor>;

// A compiled descriptor. Copies are cheap and share it. It outlives its context
// and its hint, and any number of threads may run it at once.
class Normalization {
 public:
  // `forward_hint` is for the backward kinds: the forward pass that this one
  // will follow. Only fuse_norm_relu requires it.
  static absl::StatusOr<Normalization> Create(
      const Context& context, const NormalizationDescriptor& descriptor,
      const Normalization* forward_hint = nullptr);

  // The arguments that a run must bind, and the inputs that it may leave out.
  absl::Span<const Port> inputs() const;
  absl::Span<const Port> outputs() const;
  absl::Span<const Port> optional_inputs() const;

  // The size of the argument "workspace", which a forward pass writes for its
  // backward pass to read, or 0 if there is no such argument. Its contents are
  // opaque, and its address must be a multiple of 4.
  int64_t workspace_bytes() const;

  // As CompiledGraph::Run, except that in batch and group norm dst may be src,
  // and diff_src may be diff_dst.
  absl::Status Run(absl::Span<const InputBuffer> inputs,
                   absl::Span<const OutputBuffer> outputs) const;

 private:
  struct State;
  explicit Normalization(std::shared_ptr<const State> state)
      : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

}  // namespace weldnn

#endif  // WELDNN_NORMALIZATION_H_
