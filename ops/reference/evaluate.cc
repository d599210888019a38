#include "ops/reference/evaluate.h"

#include "base/status.h"
#include "ops/reference/families.h"

namespace weldnn::reference {
namespace {

using Semantics = void (*)(const Call&);

Semantics SemanticsOf(Op op) {
  switch (op) {
    case Op::kCeil:
    case Op::kCos:
    case Op::kElu:
    case Op::kErf:
    case Op::kExp:
    case Op::kFloor:
    case Op::kGelu:
    case Op::kHardSigmoid:
    case Op::kHardSwish:
    case Op::kLeakyRelu:
    case Op::kLinear:
    case Op::kLog:
    case Op::kReciprocal:
    case Op::kRoundEven:
    case Op::kSigmoid:
    case Op::kSin:
    case Op::kSoftplus:
    case Op::kSoftsign:
    case Op::kSqrt:
    case Op::kTan:
    case Op::kTanh:
      return RealFunction;
    case Op::kAbs:
    case Op::kCast:
    case Op::kClamp:
    case Op::kIsInfinite:
    case Op::kIsNaN:
    case Op::kLogicalNot:
    case Op::kNeg:
    case Op::kRelu:
    case Op::kSign:
      return Unary;
    case Op::kAdd:
    case Op::kSub:
    case Op::kMul:
    case Op::kDiv:
    case Op::kMax:
    case Op::kMin:
    case Op::kPow:
    case Op::kEqual:
    case Op::kNotEqual:
    case Op::kGreater:
    case Op::kGreaterOrEqual:
    case Op::kLesser:
    case Op::kLesserOrEqual:
    case Op::kLogicalAnd:
    case Op::kLogicalOr:
    case Op::kLogicalXor:
    case Op::kPrelu:
    case Op::kReluBackward:
      return Binary;
    case Op::kArgMax:
    case Op::kArgMin:
      return ArgExtreme;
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
      return Reduce;
    case Op::kAveragePool2d:
    case Op::kL2Pool2d:
    case Op::kMaxPool2d:
      return Pool;
    case Op::kConv2d:
    case Op::kConvTranspose2d:
      return Convolve;
    case Op::kGru:
    case Op::kGruCell:
    case Op::kLstm:
    case Op::kLstmCell:
      return Recur;
    case Op::kIdentity:
    case Op::kReshape:
      return Reshape;
    case Op::kBatchNormalizationTraining:
    case Op::kGroupNormalization:
    case Op::kGroupNormalizationTraining:
      return NormalizeSets;
    case Op::kBatchNormalizationBackward:
    case Op::kGroupNormalizationBackward:
      return NormalizeSetsBackward;
    case Op::kBatchNormalization:
      return BatchNormalization;
    case Op::kConcat:
      return Concat;
    case Op::kCumulativeSum:
      return CumulativeSum;
    case Op::kDequantizeLinear:
      return DequantizeLinear;
    case Op::kExpand:
      return Expand;
    case Op::kGather:
      return Gather;
    case Op::kGatherElements:
      return GatherElements;
    case Op::kGatherND:
      return GatherND;
    case Op::kGemm:
      return Gemm;
    case Op::kInstanceNormalization:
      return InstanceNormalization;
    case Op::kLayerNormalization:
      return LayerNormalization;
    case Op::kLocalResponseNormalization:
      return LocalResponse;
    case Op::kLocalResponseNormalizationBackward:
      return LocalResponseBackward;
    case Op::kMatmul:
      return Matmul;
    case Op::kPad:
      return Pad;
    case Op::kQuantizeLinear:
      return QuantizeLinear;
    case Op::kRange:
      return Range;
    case Op::kResample2d:
      return Resample2d;
    case Op::kReverse:
      return Reverse;
    case Op::kScatterElements:
      return ScatterElements;
    case Op::kScatterND:
      return ScatterND;
    case Op::kSlice:
      return Slice;
    case Op::kSoftmax:
      return Softmax;
    case Op::kSplit:
      return Split;
    case Op::kTile:
      return Tile;
    case Op::kTranspose:
      return Transpose;
    case Op::kTriangular:
      return Triangular;
    case Op::kWhere:
      return Where;
  }
  return nullptr;
}

}  // namespace

absl::StatusOr<std::vector<Tensor>> Evaluate(
    Op op, absl::Span<const Tensor* const> operands,
    const Attributes& attributes, absl::Span<const TensorType> result_types) {
  std::vector<Tensor> results;
  for (const TensorType& type : result_types) {
    WELDNN_ASSIGN_OR_RETURN(results.emplace_back(), Tensor::Zeros(type));
  }
  SemanticsOf(op)({op, operands, attributes, absl::MakeSpan(results)});
  return results;
}

}  // namespace weldnn::reference
