// The functions that fill a call's results, by the file that they are in.

#ifndef WELDNN_OPS_REFERENCE_FAMILIES_H_
#define WELDNN_OPS_REFERENCE_FAMILIES_H_

#include "absl/types/span.h"
#include "ops/reference/call.h"

namespace weldnn::reference {

// elementwise.cc
void RealFunction(const Call& call);  // Of one operand, which is a float.
void Unary(const Call& call);         // Of one operand of any type.
void Binary(const Call& call);
void Where(const Call& call);
void QuantizeLinear(const Call& call);
void DequantizeLinear(const Call& call);

// movement.cc
void Concat(const Call& call);
void Expand(const Call& call);
void Pad(const Call& call);
void Range(const Call& call);
void Reshape(const Call& call);
void Reverse(const Call& call);
void Slice(const Call& call);
void Split(const Call& call);
void Tile(const Call& call);
void Transpose(const Call& call);
void Triangular(const Call& call);

// indexing.cc
void Gather(const Call& call);
void GatherElements(const Call& call);
void GatherND(const Call& call);
void ScatterElements(const Call& call);
void ScatterND(const Call& call);

// reduction.cc
void ArgExtreme(const Call& call);
void CumulativeSum(const Call& call);
void Reduce(const Call& call);
void Softmax(const Call& call);
// What one of the reduce… operators makes of `values`.
Number Combine(Op op, DataType type, absl::Span<const Number> values);

// normalization.cc
void BatchNormalization(const Call& call);
void InstanceNormalization(const Call& call);
void LayerNormalization(const Call& call);

// set_normalization.cc: batch and group norm, but for WebNN's own operator.
void NormalizeSets(const Call& call);
void NormalizeSetsBackward(const Call& call);

// local_response.cc
void LocalResponse(const Call& call);
void LocalResponseBackward(const Call& call);

// window.cc
void Convolve(const Call& call);
void Pool(const Call& call);

// resample.cc
void Resample2d(const Call& call);

// matrix.cc
void Gemm(const Call& call);
void Matmul(const Call& call);

// recurrent.cc
void Recur(const Call& call);

// A sum of products as an element of `type`. An integer one wraps.
inline double Wrapped(double sum, DataType type) {
  return IsFloat(type) ? sum : static_cast<int32_t>(static_cast<int64_t>(sum));
}

// One element of a unary operator on real numbers, with its two options.
double RealResult(Op op, double x, double alpha, double beta);

}  // namespace weldnn::reference

#endif  // WELDNN_OPS_REFERENCE_FAMILIES_H_
