// One operator's arguments, and the tensors that it is to fill.

#ifndef WELDNN_OPS_REFERENCE_CALL_H_
#define WELDNN_OPS_REFERENCE_CALL_H_

#include "absl/types/span.h"
#include "weldnn/attributes.h"
#include "weldnn/op.h"
#include "weldnn/tensor.h"

namespace weldnn::reference {

struct Call {
  Op op;
  absl::Span<const Tensor* const> operands;  // Null for an absent option.
  const Attributes& attributes;
  absl::Span<Tensor> results;  // All zeros at first.

  const Tensor& operand(int index) const { return *operands[index]; }
  Tensor& result() const { return results.front(); }
};

}  // namespace weldnn::reference

#endif  // WELDNN_OPS_REFERENCE_CALL_H_
