// GraphBuilder's methods that spell out their arguments for Apply.

#include "graph/choices.h"
#include "weldnn/builder.h"

namespace weldnn {
namespace {

using internal::Choice;

template <typename T>
void SetIfGiven(Attributes& attributes, std::string_view name,
                const std::optional<T>& value) {
  if (value) attributes.Set(name, *value);
}

Attributes WithSizes(std::string_view name, Dims sizes,
                     Attributes attributes = {}) {
  attributes.SetSizes(name, std::move(sizes));
  return attributes;
}

Attributes WithSteps(Dim steps, Attributes attributes) {
  attributes.SetSize("steps", std::move(steps));
  return attributes;
}

Attributes ArgMinMaxAttributes(int64_t axis, const ArgMinMaxOptions& options) {
  return {{"axis", axis},
          {"keepDimensions", options.keep_dimensions},
          {"outputDataType", std::string(Name(options.output_data_type))}};
}

// The three pools have the same choices.
Attributes Pool2dAttributes(const Pool2dOptions& options) {
  Attributes attributes = {{"padding", options.padding},
                           {"strides", options.strides},
                           {"dilations", options.dilations},
                           Choice(Op::kMaxPool2d, "layout", options.layout),
                           Choice(Op::kMaxPool2d, "outputShapeRounding",
                                  options.output_shape_rounding)};
  SetIfGiven(attributes, "windowDimensions", options.window_dimensions.list);
  SetIfGiven(attributes, "outputSizes", options.output_sizes.list);
  return attributes;
}

}  // namespace

Operand GraphBuilder::Where(Operand condition, Operand true_value,
                            Operand false_value,
                            const OperatorOptions& options) {
  return Apply(Op::kWhere, {condition, true_value, false_value}, {},
               options.label)[0];
}

Operand GraphBuilder::Clamp(Operand input, const ClampOptions& options) {
  Attributes attributes;
  SetIfGiven(attributes, "minValue", options.min_value);
  SetIfGiven(attributes, "maxValue", options.max_value);
  return Apply(Op::kClamp, {input}, std::move(attributes), options.label)[0];
}

Operand GraphBuilder::Elu(Operand input, const EluOptions& options) {
  return Apply(Op::kElu, {input}, {{"alpha", options.alpha}}, options.label)[0];
}

Operand GraphBuilder::HardSigmoid(Operand input,
                                  const HardSigmoidOptions& options) {
  return Apply(Op::kHardSigmoid, {input},
               {{"alpha", options.alpha}, {"beta", options.beta}},
               options.label)[0];
}

Operand GraphBuilder::LeakyRelu(Operand input,
                                const LeakyReluOptions& options) {
  return Apply(Op::kLeakyRelu, {input}, {{"alpha", options.alpha}},
               options.label)[0];
}

Operand GraphBuilder::Linear(Operand input, const LinearOptions& options) {
  return Apply(Op::kLinear, {input},
               {{"alpha", options.alpha}, {"beta", options.beta}},
               options.label)[0];
}

Operand GraphBuilder::Prelu(Operand input, Operand slope,
                            const OperatorOptions& options) {
  return Apply(Op::kPrelu, {input, slope}, {}, options.label)[0];
}

Operand GraphBuilder::Softmax(Operand input, int64_t axis,
                              const OperatorOptions& options) {
  return Apply(Op::kSoftmax, {input}, {{"axis", axis}}, options.label)[0];
}

Operand GraphBuilder::Cast(Operand input, DataType data_type,
                           const OperatorOptions& options) {
  return Apply(Op::kCast, {input}, {{"dataType", std::string(Name(data_type))}},
               options.label)[0];
}

Operand GraphBuilder::QuantizeLinear(Operand input, Operand scale,
                                     Operand zero_point,
                                     const OperatorOptions& options) {
  return Apply(Op::kQuantizeLinear, {input, scale, zero_point}, {},
               options.label)[0];
}

Operand GraphBuilder::DequantizeLinear(Operand input, Operand scale,
                                       Operand zero_point,
                                       const OperatorOptions& options) {
  return Apply(Op::kDequantizeLinear, {input, scale, zero_point}, {},
               options.label)[0];
}

Operand GraphBuilder::Gemm(Operand a, Operand b, const GemmOptions& options) {
  return Apply(Op::kGemm, {a, b, options.c},
               {{"alpha", options.alpha},
                {"beta", options.beta},
                {"aTranspose", options.a_transpose},
                {"bTranspose", options.b_transpose}},
               options.label)[0];
}

Operand GraphBuilder::Conv2d(Operand input, Operand filter,
                             const Conv2dOptions& options) {
  return Apply(Op::kConv2d, {input, filter, options.bias},
               {{"padding", options.padding},
                {"strides", options.strides},
                {"dilations", options.dilations},
                {"groups", options.groups},
                Choice(Op::kConv2d, "inputLayout", options.input_layout),
                Choice(Op::kConv2d, "filterLayout", options.filter_layout)},
               options.label)[0];
}

Operand GraphBuilder::ConvTranspose2d(Operand input, Operand filter,
                                      const ConvTranspose2dOptions& options) {
  Attributes attributes = {
      {"padding", options.padding},
      {"strides", options.strides},
      {"dilations", options.dilations},
      {"outputPadding", options.output_padding},
      {"groups", options.groups},
      Choice(Op::kConvTranspose2d, "inputLayout", options.input_layout),
      Choice(Op::kConvTranspose2d, "filterLayout", options.filter_layout)};
  SetIfGiven(attributes, "outputSizes", options.output_sizes.list);
  return Apply(Op::kConvTranspose2d, {input, filter, options.bias},
               std::move(attributes), options.label)[0];
}

Operand GraphBuilder::AveragePool2d(Operand input,
                                    const Pool2dOptions& options) {
  return Apply(Op::kAveragePool2d, {input}, Pool2dAttributes(options),
               options.label)[0];
}

Operand GraphBuilder::L2Pool2d(Operand input, const Pool2dOptions& options) {
  return Apply(Op::kL2Pool2d, {input}, Pool2dAttributes(options),
               options.label)[0];
}

Operand GraphBuilder::MaxPool2d(Operand input, const Pool2dOptions& options) {
  return Apply(Op::kMaxPool2d, {input}, Pool2dAttributes(options),
               options.label)[0];
}

Operand GraphBuilder::Resample2d(Operand input,
                                 const Resample2dOptions& options) {
  Attributes attributes = {Choice(Op::kResample2d, "mode", options.mode),
                           {"scales", options.scales},
                           {"axes", options.axes}};
  SetIfGiven(attributes, "sizes", options.sizes.list);
  return Apply(Op::kResample2d, {input}, std::move(attributes),
               options.label)[0];
}

Operand GraphBuilder::BatchNormalization(
    Operand input, Operand mean, Operand variance,
    const BatchNormalizationOptions& options) {
  return Apply(Op::kBatchNormalization,
               {input, mean, variance, options.scale, options.bias},
               {{"axis", options.axis}, {"epsilon", options.epsilon}},
               options.label)[0];
}

Operand GraphBuilder::InstanceNormalization(
    Operand input, const InstanceNormalizationOptions& options) {
  return Apply(Op::kInstanceNormalization, {input, options.scale, options.bias},
               {{"epsilon", options.epsilon},
                Choice(Op::kInstanceNormalization, "layout", options.layout)},
               options.label)[0];
}

Operand GraphBuilder::LayerNormalization(
    Operand input, const LayerNormalizationOptions& options) {
  Attributes attributes = {{"epsilon", options.epsilon}};
  SetIfGiven(attributes, "axes", options.axes.list);
  return Apply(Op::kLayerNormalization, {input, options.scale, options.bias},
               std::move(attributes), options.label)[0];
}

Operand GraphBuilder::ArgMin(Operand input, int64_t axis,
                             const ArgMinMaxOptions& options) {
  return Apply(Op::kArgMin, {input}, ArgMinMaxAttributes(axis, options),
               options.label)[0];
}

Operand GraphBuilder::ArgMax(Operand input, int64_t axis,
                             const ArgMinMaxOptions& options) {
  return Apply(Op::kArgMax, {input}, ArgMinMaxAttributes(axis, options),
               options.label)[0];
}

Operand GraphBuilder::CumulativeSum(Operand input, int64_t axis,
                                    const CumulativeSumOptions& options) {
  return Apply(Op::kCumulativeSum, {input},
               {{"axis", axis},
                {"exclusive", options.exclusive},
                {"reversed", options.reversed}},
               options.label)[0];
}

Operand GraphBuilder::Concat(const std::vector<Operand>& inputs, int64_t axis,
                             const OperatorOptions& options) {
  return Apply(Op::kConcat, {inputs.begin(), inputs.end()}, {{"axis", axis}},
               options.label)[0];
}

Operand GraphBuilder::Expand(Operand input, Dims new_shape,
                             const OperatorOptions& options) {
  return Apply(Op::kExpand, {input},
               WithSizes("newShape", std::move(new_shape)), options.label)[0];
}

Operand GraphBuilder::Reshape(Operand input, Dims new_shape,
                              const OperatorOptions& options) {
  return Apply(Op::kReshape, {input},
               WithSizes("newShape", std::move(new_shape)), options.label)[0];
}

Operand GraphBuilder::Pad(Operand input, Dims beginning_padding,
                          Dims ending_padding, const PadOptions& options) {
  Attributes attributes = {Choice(Op::kPad, "mode", options.mode),
                           {"value", options.value}};
  attributes.SetSizes("beginningPadding", std::move(beginning_padding));
  attributes.SetSizes("endingPadding", std::move(ending_padding));
  return Apply(Op::kPad, {input}, std::move(attributes), options.label)[0];
}

Operand GraphBuilder::Reverse(Operand input, const ReverseOptions& options) {
  Attributes attributes;
  SetIfGiven(attributes, "axes", options.axes.list);
  return Apply(Op::kReverse, {input}, std::move(attributes), options.label)[0];
}

Operand GraphBuilder::Slice(Operand input, Dims starts, Dims sizes,
                            const SliceOptions& options) {
  Attributes attributes;
  attributes.SetSizes("starts", std::move(starts));
  attributes.SetSizes("sizes", std::move(sizes));
  SetIfGiven(attributes, "strides", options.strides.list);
  return Apply(Op::kSlice, {input}, std::move(attributes), options.label)[0];
}

Operand GraphBuilder::Tile(Operand input, Dims repetitions,
                           const OperatorOptions& options) {
  return Apply(Op::kTile, {input},
               WithSizes("repetitions", std::move(repetitions)),
               options.label)[0];
}

Operand GraphBuilder::Transpose(Operand input,
                                const TransposeOptions& options) {
  Attributes attributes;
  SetIfGiven(attributes, "permutation", options.permutation.list);
  return Apply(Op::kTranspose, {input}, std::move(attributes),
               options.label)[0];
}

Operand GraphBuilder::Triangular(Operand input,
                                 const TriangularOptions& options) {
  return Apply(Op::kTriangular, {input},
               {{"upper", options.upper}, {"diagonal", options.diagonal}},
               options.label)[0];
}

std::vector<Operand> GraphBuilder::Split(Operand input, int64_t splits,
                                         const AxisOptions& options) {
  return Apply(Op::kSplit, {input},
               {{"splits", splits}, {"axis", options.axis}}, options.label);
}

std::vector<Operand> GraphBuilder::Split(Operand input, Dims splits,
                                         const AxisOptions& options) {
  return Apply(Op::kSplit, {input},
               WithSizes("splits", std::move(splits), {{"axis", options.axis}}),
               options.label);
}

std::vector<Operand> GraphBuilder::Split(Operand input,
                                         std::initializer_list<int64_t> splits,
                                         const AxisOptions& options) {
  return Split(input, Dims(Shape(splits)), options);
}

Operand GraphBuilder::Gather(Operand input, Operand indices,
                             const AxisOptions& options) {
  return Apply(Op::kGather, {input, indices}, {{"axis", options.axis}},
               options.label)[0];
}

Operand GraphBuilder::GatherElements(Operand input, Operand indices,
                                     const AxisOptions& options) {
  return Apply(Op::kGatherElements, {input, indices}, {{"axis", options.axis}},
               options.label)[0];
}

Operand GraphBuilder::GatherND(Operand input, Operand indices,
                               const OperatorOptions& options) {
  return Apply(Op::kGatherND, {input, indices}, {}, options.label)[0];
}

Operand GraphBuilder::ScatterElements(Operand input, Operand indices,
                                      Operand updates,
                                      const AxisOptions& options) {
  return Apply(Op::kScatterElements, {input, indices, updates},
               {{"axis", options.axis}}, options.label)[0];
}

Operand GraphBuilder::ScatterND(Operand input, Operand indices, Operand updates,
                                const OperatorOptions& options) {
  return Apply(Op::kScatterND, {input, indices, updates}, {}, options.label)[0];
}

std::vector<Operand> GraphBuilder::Gru(Operand input, Operand weight,
                                       Operand recurrent_weight, Dim steps,
                                       int64_t hidden_size,
                                       const GruOptions& options) {
  return Apply(
      Op::kGru,
      {input, weight, recurrent_weight, options.bias, options.recurrent_bias,
       options.initial_hidden_state},
      WithSteps(std::move(steps),
                {{"hiddenSize", hidden_size},
                 {"resetAfter", options.reset_after},
                 {"returnSequence", options.return_sequence},
                 Choice(Op::kGru, "direction", options.direction),
                 Choice(Op::kGru, "layout", options.layout),
                 Choice(Op::kGru, "activations", options.activations)}),
      options.label);
}

Operand GraphBuilder::GruCell(Operand input, Operand weight,
                              Operand recurrent_weight, Operand hidden_state,
                              int64_t hidden_size,
                              const GruCellOptions& options) {
  return Apply(Op::kGruCell,
               {input, weight, recurrent_weight, hidden_state, options.bias,
                options.recurrent_bias},
               {{"hiddenSize", hidden_size},
                {"resetAfter", options.reset_after},
                Choice(Op::kGruCell, "layout", options.layout),
                Choice(Op::kGruCell, "activations", options.activations)},
               options.label)[0];
}

std::vector<Operand> GraphBuilder::Lstm(Operand input, Operand weight,
                                        Operand recurrent_weight, Dim steps,
                                        int64_t hidden_size,
                                        const LstmOptions& options) {
  return Apply(
      Op::kLstm,
      {input, weight, recurrent_weight, options.bias, options.recurrent_bias,
       options.peephole_weight, options.initial_hidden_state,
       options.initial_cell_state},
      WithSteps(std::move(steps),
                {{"hiddenSize", hidden_size},
                 {"returnSequence", options.return_sequence},
                 Choice(Op::kLstm, "direction", options.direction),
                 Choice(Op::kLstm, "layout", options.layout),
                 Choice(Op::kLstm, "activations", options.activations)}),
      options.label);
}

std::vector<Operand> GraphBuilder::LstmCell(Operand input, Operand weight,
                                            Operand recurrent_weight,
                                            Operand hidden_state,
                                            Operand cell_state,
                                            int64_t hidden_size,
                                            const LstmCellOptions& options) {
  return Apply(Op::kLstmCell,
               {input, weight, recurrent_weight, hidden_state, cell_state,
                options.bias, options.recurrent_bias, options.peephole_weight},
               {{"hiddenSize", hidden_size},
                Choice(Op::kLstmCell, "layout", options.layout),
                Choice(Op::kLstmCell, "activations", options.activations)},
               options.label);
}

}  // namespace weldnn
