#include "formats/onnx/converters/converters.h"

#include <deque>
#include <utility>

#include "base/element.h"

namespace weldnn::onnx {

const Converter* FindConverter(std::string_view op) {
  for (absl::Span<const Converter> family :
       {AttentionConverters(),      BitwiseConverters(),
        BlockWeightConverters(),    ConstantConverters(),
        DivisionConverters(),       EinsumConverters(),
        ElementwiseConverters(),    FoldingConverters(),
        FusedAttentionConverters(), FusedConverters(),
        GridConverters(),           GroupQueryConverters(),
        IndexingConverters(),       IntegerProductConverters(),
        LossConverters(),           MovementConverters(),
        NormalizationConverters(),  ProductConverters(),
        QLinearConverters(),        QuantizationConverters(),
        RankingConverters(),        RearrangementConverters(),
        RecurrentConverters(),      ReductionConverters(),
        ResizeConverters(),         ShapeConverters(),
        SignalConverters(),         TrigonometryConverters(),
        WindowConverters()}) {
    for (const Converter& converter : family) {
      if (converter.op == op) return &converter;
    }
  }
  return nullptr;
}

Outputs Output(const absl::StatusOr<Binding>& binding) {
  if (!binding.ok()) return binding.status();
  return std::vector{*binding};
}

Outputs Output(NodeView& node, Operand operand) {
  return Output(Binding::Of(node.builder(), operand));
}

Outputs OutputList(NodeView& node, const std::vector<Operand>& operands) {
  std::vector<Binding> outputs;
  outputs.reserve(operands.size());
  for (Operand operand : operands) {
    outputs.push_back(Binding::Of(node.builder(), operand));
  }
  return outputs;
}

Outputs ConvertAllAs(std::string_view op, NodeView& node,
                     const std::vector<std::optional<Operand>>& inputs) {
  WELDNN_RETURN_IF_ERROR(node.builder().status());
  std::deque<Binding> bindings;
  std::vector<Binding*> others;
  others.reserve(inputs.size());
  for (const std::optional<Operand>& input : inputs) {
    others.push_back(
        input ? &bindings.emplace_back(Binding::Of(node.builder(), *input))
              : nullptr);
  }
  const std::vector<Binding*> own = node.ExchangeInputs(std::move(others));
  Outputs outputs = FindConverter(op)->convert(node);
  node.ExchangeInputs(own);
  return outputs;
}

absl::StatusOr<Operand> ConvertAs(
    std::string_view op, NodeView& node,
    const std::vector<std::optional<Operand>>& inputs) {
  WELDNN_ASSIGN_OR_RETURN(std::vector<Binding> outputs,
                          ConvertAllAs(op, node, inputs));
  return outputs[0].ToOperand(node.builder());
}

Binding Declare(NodeView& node, Operand operand, DataType declared,
                bool is_bool) {
  if (node.TypeOf(operand).data_type == DataType::kFloat64 && IsFloat(declared))
    operand = node.Cast(operand, ArithmeticType(declared));
  Binding binding = Binding::Of(node.builder(), operand);
  const DataType held = binding.type.data_type;
  binding.declared =
      held == DataType::kFloat32 && IsHalf(declared) ? declared : held;
  binding.is_bool = is_bool;
  return binding;
}

}  // namespace weldnn::onnx
