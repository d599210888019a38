// The activations that a node names in an attribute, as recurrent layers and
// ONNX Runtime's fused operators do.

#ifndef WELDNN_FORMATS_ONNX_CONVERTERS_ACTIVATIONS_H_
#define WELDNN_FORMATS_ONNX_CONVERTERS_ACTIVATIONS_H_

#include <array>
#include <string_view>

#include "absl/status/statusor.h"
#include "formats/onnx/converters/emitter.h"

namespace weldnn::onnx {

struct Activation {
  // With its defaults. Case does not matter.
  static absl::StatusOr<Activation> Named(std::string_view name);

  std::string_view name;
  int parameter_count;
  std::array<double, 2> parameters;  // ONNX's alpha, and its beta or gamma.
  Operand (*function)(Emitter& e, Operand x, double alpha, double beta);

  Operand operator()(Emitter& e, Operand x) const {
    return function(e, x, parameters[0], parameters[1]);
  }
};

// Gelu by way of tanh.
Operand ApproximateGelu(Emitter& e, Operand x);
// x · sigmoid(alpha · x).
Operand Swish(Emitter& e, Operand x, double alpha);

}  // namespace weldnn::onnx

#endif  // WELDNN_FORMATS_ONNX_CONVERTERS_ACTIVATIONS_H_
