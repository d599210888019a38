#include "passes/decompose/matrix.h"

#include <algorithm>
#include <optional>

#include "passes/decompose/elementwise.h"

namespace weldnn::decompose {

Term Gemm(const Call& call) {
  const Attributes& options = call.attributes;
  Term a = call.operand(0);
  Term b = call.operand(1);
  if (options.Bool("aTranspose")) a = a.Transpose({1, 0});
  if (options.Bool("bTranspose")) b = b.Transpose({1, 0});
  const Term product = Linear(a.MatMul(b), options.Float("alpha"), 0);
  const std::optional<Term> c = call.option(2);
  return c ? product + Linear(*c, options.Float("beta"), 0) : product;
}

Term Matmul(const Call& call) {
  const auto batched = [&](Term x) {
    Dims shape = call.result_shape();
    std::copy(x.shape().end() - 2, x.shape().end(), shape.end() - 2);
    return x.Broadcast(shape);
  };
  const Term b = call.operand(1);
  const Dims matrix(b.shape().end() - 2, b.shape().end());
  const bool shared = Product(matrix) == Product(b.shape());
  return batched(call.operand(0))
      .MatMul(shared ? b.Reshape(matrix) : batched(b));
}

}  // namespace weldnn::decompose
