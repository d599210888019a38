#include "formats/onnx/converters.h"

namespace weldnn::onnx {

const Converter* FindConverter(std::string_view op) {
  for (absl::Span<const Converter> family :
       {WindowConverters(), NormalizationConverters(), ElementwiseConverters(),
        ConstantConverters(), ShapeConverters(), MovementConverters(),
        ReductionConverters(), ResizeConverters()}) {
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

}  // namespace weldnn::onnx
