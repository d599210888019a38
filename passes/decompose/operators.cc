#include "passes/decompose/operators.h"

#include "passes/decompose/elementwise.h"
#include "passes/decompose/indexing.h"
#include "passes/decompose/local_response.h"
#include "passes/decompose/matrix.h"
#include "passes/decompose/movement.h"
#include "passes/decompose/normalization.h"
#include "passes/decompose/quantization.h"
#include "passes/decompose/recurrent.h"
#include "passes/decompose/reduction.h"
#include "passes/decompose/resample.h"
#include "passes/decompose/set_normalization.h"
#include "passes/decompose/window.h"

namespace weldnn::decompose {

std::vector<Term> DecomposeOperator(Op op, const Call& call) {
  using enum prim::Opcode;
  const Attributes& options = call.attributes;
  const auto x = [&] { return call.elements(0); };
  const auto y = [&] { return call.elements(1); };
  switch (op) {
    // Arithmetic.
    case Op::kAdd:
      return {x() + y()};
    case Op::kSub:
      return {x() - y()};
    case Op::kMul:
      return {x() * y()};
    case Op::kDiv:
      return {x() / y()};
    case Op::kMax:
      return {Max(x(), y())};
    case Op::kMin:
      return {Min(x(), y())};
    case Op::kPow:
      return {Apply(kPow, x(), y())};
    case Op::kAbs:
      return {Abs(x())};
    case Op::kSign:
      return {Sign(x())};
    case Op::kReciprocal:
      return {1 / x()};
    case Op::kCeil:
      return {Apply(kCeil, x())};
    case Op::kCos:
      return {Apply(kCos, x())};
    case Op::kErf:
      return {Apply(kErf, x())};
    case Op::kExp:
      return {Apply(kExp, x())};
    case Op::kFloor:
      return {Apply(kFloor, x())};
    case Op::kLog:
      return {Apply(kLog, x())};
    case Op::kNeg:
      return {Apply(kNeg, x())};
    case Op::kRoundEven:
      return {Apply(kRoundEven, x())};
    case Op::kSin:
      return {Apply(kSin, x())};
    case Op::kSqrt:
      return {Apply(kSqrt, x())};
    case Op::kTan:
      return {Apply(kTan, x())};

    // Comparisons and logic.
    case Op::kEqual:
      return {Equal(x(), y())};
    case Op::kNotEqual:
      return {NotEqual(x(), y())};
    case Op::kGreater:
      return {Less(y(), x())};
    case Op::kGreaterOrEqual:
      return {LessEqual(y(), x())};
    case Op::kLesser:
      return {Less(x(), y())};
    case Op::kLesserOrEqual:
      return {LessEqual(x(), y())};
    case Op::kIsInfinite:
      return {IsInfinite(x())};
    case Op::kIsNaN:
      return {IsNaN(x())};
    case Op::kLogicalAnd:
      return {NotEqual(x(), 0) & NotEqual(y(), 0)};
    case Op::kLogicalNot:
      return {Equal(x(), 0)};
    case Op::kLogicalOr:
      return {NotEqual(x() | y(), 0)};
    case Op::kLogicalXor:
      return {NotEqual(Equal(x(), 0), Equal(y(), 0))};
    case Op::kWhere:
      return {Select(x(), y(), call.elements(2))};

    // Activations.
    case Op::kClamp:
      return {
          Clamp(x(), options.Scalar("minValue"), options.Scalar("maxValue"))};
    case Op::kElu:
      return {Elu(x(), options.Float("alpha"))};
    case Op::kHardSigmoid:
      return {Clamp(Linear(x(), options.Float("alpha"), options.Float("beta")),
                    0, 1)};
    case Op::kHardSwish:
      return {HardSwish(x())};
    case Op::kLeakyRelu:
      return {LeakyRelu(x(), options.Float("alpha"))};
    case Op::kLinear:
      return {Linear(x(), options.Float("alpha"), options.Float("beta"))};
    case Op::kPrelu:
      return {Prelu(x(), y())};
    case Op::kRelu:
      return {Relu(x())};
    case Op::kSoftsign:
      return {Softsign(x())};
    case Op::kGelu:
      return {Apply(kGelu, x())};
    case Op::kSigmoid:
      return {Apply(kSigmoid, x())};
    case Op::kSoftplus:
      return {Apply(kSoftplus, x())};
    case Op::kTanh:
      return {Apply(kTanh, x())};

    // Conversions. The cast itself is the one that every result gets.
    case Op::kCast:
    case Op::kIdentity:
      return {call.stored(0)};
    case Op::kDequantizeLinear:
      return {DequantizeLinear(call)};
    case Op::kQuantizeLinear:
      return {QuantizeLinear(call)};

    // Data movement.
    case Op::kConcat:
      return {Concat(call)};
    case Op::kExpand:
      return {call.stored(0).Broadcast(call.result_shape())};
    case Op::kGather:
      return {Gather(call)};
    case Op::kGatherElements:
      return {GatherElements(call)};
    case Op::kGatherND:
      return {GatherND(call)};
    case Op::kPad:
      return {Pad(call)};
    case Op::kResample2d:
      return {Resample2d(call)};
    case Op::kReshape:
      return {call.stored(0).Reshape(call.result_shape())};
    case Op::kReverse:
      return {Reverse(call)};
    case Op::kScatterElements:
      return {ScatterElements(call)};
    case Op::kScatterND:
      return {ScatterND(call)};
    case Op::kSlice:
      return {Slice(call)};
    case Op::kSplit:
      return Split(call);
    case Op::kTile:
      return {Tile(call.stored(0), call.result_shape())};
    case Op::kTranspose:
      return {call.stored(0).Transpose(call.axes("permutation"))};
    case Op::kTriangular:
      return {Triangular(call)};

    // Reductions and normalizations.
    case Op::kArgMax:
      return {ArgExtreme(kMax, call)};
    case Op::kArgMin:
      return {ArgExtreme(kMin, call)};
    case Op::kReduceL1:
    case Op::kReduceL2:
    case Op::kReduceLogSum:
    case Op::kReduceLogSumExp:
    case Op::kReduceMax:
    case Op::kReduceMean:
    case Op::kReduceMin:
    case Op::kReduceProduct:
    case Op::kReduceSum:
    case Op::kReduceSumSquare:
      return {Reduce(op, call)};
    case Op::kCumulativeSum:
      return {CumulativeSum(call)};
    case Op::kSoftmax:
      return {Softmax(call)};
    case Op::kBatchNormalization:
      return {BatchNormalization(call)};
    case Op::kInstanceNormalization:
      return {InstanceNormalization(call)};
    case Op::kLayerNormalization:
      return {LayerNormalization(call)};

    // Windows, products and recurrences.
    case Op::kAveragePool2d:
      return {AveragePool2d(call)};
    case Op::kL2Pool2d:
      return {L2Pool2d(call)};
    case Op::kMaxPool2d:
      return {MaxPool2d(call)};
    case Op::kConv2d:
      return {Conv2d(call)};
    case Op::kConvTranspose2d:
      return {ConvTranspose2d(call)};
    case Op::kGemm:
      return {Gemm(call)};
    case Op::kMatmul:
      return {Matmul(call)};
    case Op::kGru:
      return Gru(call);
    case Op::kGruCell:
      return {GruCell(call)};
    case Op::kLstm:
      return Lstm(call);
    case Op::kLstmCell:
      return LstmCell(call);

    // Extensions.
    case Op::kBatchNormalizationTraining:
    case Op::kGroupNormalization:
    case Op::kGroupNormalizationTraining:
      return NormalizeSets(call);
    case Op::kBatchNormalizationBackward:
    case Op::kGroupNormalizationBackward:
      return NormalizeSetsBackward(call);
    case Op::kLocalResponseNormalization:
      return LocalResponse(call);
    case Op::kLocalResponseNormalizationBackward:
      return {LocalResponseBackward(call)};
    case Op::kRange:
      return {Range(call)};
    case Op::kReluBackward:
      return {ReluBackward(x(), y())};
  }
  return {};
}

}  // namespace weldnn::decompose
