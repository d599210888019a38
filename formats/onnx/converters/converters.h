// The registry of ONNX operators. Each family has a file, which ends in its
// table.

#ifndef WELDNN_FORMATS_ONNX_CONVERTERS_CONVERTERS_H_
#define WELDNN_FORMATS_ONNX_CONVERTERS_CONVERTERS_H_

#include <optional>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "formats/onnx/binding.h"
#include "formats/onnx/converters/node_view.h"

namespace weldnn::onnx {

// A node's outputs. Optional ones at the end may be left off, and a model that
// uses one of those is refused.
using Outputs = absl::StatusOr<std::vector<Binding>>;

struct Converter {
  std::string_view op;
  // `convert` may count on the first `min_inputs`, or with kVariadic on all.
  int min_inputs;
  int max_inputs;
  Outputs (*convert)(NodeView& node);
  Float16 float16 = Float16::kWidened;
};

// Null if the operator is not supported.
const Converter* FindConverter(std::string_view op);

absl::Span<const Converter> AttentionConverters();
absl::Span<const Converter> BitwiseConverters();
absl::Span<const Converter> BlockWeightConverters();
absl::Span<const Converter> ConstantConverters();
absl::Span<const Converter> DivisionConverters();
absl::Span<const Converter> EinsumConverters();
absl::Span<const Converter> ElementwiseConverters();
absl::Span<const Converter> FoldingConverters();
absl::Span<const Converter> FusedAttentionConverters();
absl::Span<const Converter> FusedConverters();
absl::Span<const Converter> GridConverters();
absl::Span<const Converter> GroupQueryConverters();
absl::Span<const Converter> IndexingConverters();
absl::Span<const Converter> IntegerProductConverters();
absl::Span<const Converter> LossConverters();
absl::Span<const Converter> MovementConverters();
absl::Span<const Converter> NormalizationConverters();
absl::Span<const Converter> ProductConverters();
absl::Span<const Converter> QLinearConverters();
absl::Span<const Converter> QuantizationConverters();
absl::Span<const Converter> RankingConverters();
absl::Span<const Converter> RearrangementConverters();
absl::Span<const Converter> RecurrentConverters();
absl::Span<const Converter> ReductionConverters();
absl::Span<const Converter> ResizeConverters();
absl::Span<const Converter> ShapeConverters();
absl::Span<const Converter> SignalConverters();
absl::Span<const Converter> TrigonometryConverters();
absl::Span<const Converter> WindowConverters();

// For a node with one output.
Outputs Output(const absl::StatusOr<Binding>& binding);
Outputs Output(NodeView& node, Operand operand);
Outputs OutputList(NodeView& node, const std::vector<Operand>& operands);

// A float32 output counts as being of the type of the first floating-point
// input, and a uint8 one as bool if the last uint8 input is. This is for one
// that the model calls `declared`, or bool, whatever the inputs are.
Binding Declare(NodeView& node, Operand operand, DataType declared,
                bool is_bool = false);

// What one family lends to another.

// What the operator `op` makes of `inputs`, with the node's attributes.
Outputs ConvertAllAs(std::string_view op, NodeView& node,
                     const std::vector<std::optional<Operand>>& inputs);
// Its first output.
absl::StatusOr<Operand> ConvertAs(
    std::string_view op, NodeView& node,
    const std::vector<std::optional<Operand>>& inputs);

// The second input of a binary operator. Before opset 7, an attribute may say
// with which axes of the first it lines up.
absl::StatusOr<Operand> SecondOperand(NodeView& node);

// sqrt(mean(x * x) + epsilon).
Operand RootMeanSquare(NodeView& node, Operand x, const Ints& axes,
                       double epsilon);
// `x`, of `shape`, as [batch, groups, the rest]. `count` names the attribute.
absl::StatusOr<Operand> StandardizeGroups(NodeView& node, Operand x,
                                          const Dims& shape,
                                          std::string_view count);
Operand LogSoftmax(NodeView& node, Operand x, int64_t axis);
// log(1 + u), for u above -1.
Operand Log1p(Emitter& e, Operand u);

// ONNX's MatMul, by way of a `multiply` that needs two axes on either side.
using Multiply = Operand (*)(NodeView& node, Operand a, Operand b);
Operand PlainProduct(NodeView& node, Operand a, Operand b);
Operand MatrixProduct(NodeView& node, Operand a, Operand b,
                      Multiply multiply = PlainProduct);

}  // namespace weldnn::onnx

#endif  // WELDNN_FORMATS_ONNX_CONVERTERS_CONVERTERS_H_
