// The elementwise operators that are more than one opcode.

#ifndef WELDNN_PASSES_DECOMPOSE_ELEMENTWISE_H_
#define WELDNN_PASSES_DECOMPOSE_ELEMENTWISE_H_

#include "passes/decompose/term.h"
#include "weldnn/number.h"

namespace weldnn::decompose {

Term Abs(Term x);
Term Sign(Term x);
Term IsNaN(Term x);
Term IsInfinite(Term x);

// These two leave out the steps that change nothing.
Term Clamp(Term x, Number low, Number high);
Term Linear(Term x, double alpha, double beta);

// Of integers, with bounds that may be open.
Term ClampIndex(Term x, const Dim& low, const Dim& high);

Term Relu(Term x);
Term ReluBackward(Term gradient, Term output);
Term Prelu(Term x, Term slope);
Term LeakyRelu(Term x, double alpha);
Term Elu(Term x, double alpha);
Term HardSwish(Term x);
Term Softsign(Term x);

}  // namespace weldnn::decompose

#endif  // WELDNN_PASSES_DECOMPOSE_ELEMENTWISE_H_
