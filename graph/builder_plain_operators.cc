// GraphBuilder's methods that differ from one another only in name.

#include "weldnn/builder.h"

namespace weldnn {
namespace {

Attributes ReduceAttributes(const ReduceOptions& options) {
  Attributes attributes = {{"keepDimensions", options.keep_dimensions}};
  if (options.axes.list) attributes.Set("axes", *options.axes.list);
  return attributes;
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.
#define WELDNN_UNARY(Name, operand)                             \
  Operand GraphBuilder::Name(Operand operand,                   \
                             const OperatorOptions& options) {  \
    return Apply(Op::k##Name, {operand}, {}, options.label)[0]; \
  }
#define WELDNN_BINARY(Name)                                    \
  Operand GraphBuilder::Name(Operand a, Operand b,             \
                             const OperatorOptions& options) { \
    return Apply(Op::k##Name, {a, b}, {}, options.label)[0];   \
  }
#define WELDNN_REDUCTION(Name)                                              \
  Operand GraphBuilder::Name(Operand input, const ReduceOptions& options) { \
    return Apply(Op::k##Name, {input}, ReduceAttributes(options),           \
                 options.label)[0];                                         \
  }
// NOLINTEND(bugprone-macro-parentheses)

WELDNN_UNARY(Abs, input)
WELDNN_UNARY(Ceil, input)
WELDNN_UNARY(Cos, input)
WELDNN_UNARY(Erf, input)
WELDNN_UNARY(Exp, input)
WELDNN_UNARY(Floor, input)
WELDNN_UNARY(Identity, input)
WELDNN_UNARY(Log, input)
WELDNN_UNARY(Neg, input)
WELDNN_UNARY(Reciprocal, input)
WELDNN_UNARY(RoundEven, input)
WELDNN_UNARY(Sign, input)
WELDNN_UNARY(Sin, input)
WELDNN_UNARY(Sqrt, input)
WELDNN_UNARY(Tan, input)
WELDNN_UNARY(LogicalNot, a)
WELDNN_UNARY(IsNaN, a)
WELDNN_UNARY(IsInfinite, a)
WELDNN_UNARY(Gelu, input)
WELDNN_UNARY(HardSwish, input)
WELDNN_UNARY(Relu, input)
WELDNN_UNARY(Sigmoid, input)
WELDNN_UNARY(Softplus, input)
WELDNN_UNARY(Softsign, input)
WELDNN_UNARY(Tanh, input)

WELDNN_BINARY(Add)
WELDNN_BINARY(Sub)
WELDNN_BINARY(Mul)
WELDNN_BINARY(Div)
WELDNN_BINARY(Max)
WELDNN_BINARY(Min)
WELDNN_BINARY(Pow)
WELDNN_BINARY(Equal)
WELDNN_BINARY(NotEqual)
WELDNN_BINARY(Greater)
WELDNN_BINARY(GreaterOrEqual)
WELDNN_BINARY(Lesser)
WELDNN_BINARY(LesserOrEqual)
WELDNN_BINARY(LogicalAnd)
WELDNN_BINARY(LogicalOr)
WELDNN_BINARY(LogicalXor)
WELDNN_BINARY(Matmul)

WELDNN_REDUCTION(ReduceL1)
WELDNN_REDUCTION(ReduceL2)
WELDNN_REDUCTION(ReduceLogSum)
WELDNN_REDUCTION(ReduceLogSumExp)
WELDNN_REDUCTION(ReduceMax)
WELDNN_REDUCTION(ReduceMean)
WELDNN_REDUCTION(ReduceMin)
WELDNN_REDUCTION(ReduceProduct)
WELDNN_REDUCTION(ReduceSum)
WELDNN_REDUCTION(ReduceSumSquare)

}  // namespace weldnn
