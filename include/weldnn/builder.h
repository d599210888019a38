// Builds a Graph, with the names, options and validation of WebNN's
// MLGraphBuilder.
//
//   GraphBuilder b;
//   Operand x = b.Input("x", {DataType::kFloat32, {1, 3, 224, 224}});
//   Operand y = b.Conv2d(x, filter, {.strides = {2, 2}, .label = "stem"});
//   absl::StatusOr<Graph> graph = b.Build({{"y", b.Relu(y)}});

#ifndef WELDNN_BUILDER_H_
#define WELDNN_BUILDER_H_

#include <cstdint>
#include <cstring>
#include <deque>
#include <functional>
#include <initializer_list>
#include <iterator>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "weldnn/attributes.h"
#include "weldnn/dim.h"
#include "weldnn/graph.h"
#include "weldnn/op.h"
#include "weldnn/operand.h"
#include "weldnn/options.h"
#include "weldnn/tensor.h"

namespace weldnn {

using NamedOperands = std::vector<std::pair<std::string, Operand>>;

// The first error is kept for Build to report. From then on calls do nothing
// but return placeholders, as many as they would have had results.
class GraphBuilder {
 public:
  GraphBuilder() : GraphBuilder(kMaxTensorBytes) {}
  // Refuses any tensor that is larger than this, as a browser does.
  explicit GraphBuilder(int64_t max_tensor_bytes);
  GraphBuilder(GraphBuilder&&) = default;
  GraphBuilder& operator=(GraphBuilder&&) = default;

  Operand Input(std::string name, const TensorType& type);
  // Each extent is a number or a Dim::Named. Axes with one name have one size
  // in a call, and every named size that the graph uses must be an input's.
  Operand Input(std::string name, DataType data_type, Dims shape);

  // These share the bytes, which must not change afterwards.
  Operand Constant(const TensorType& type, Buffer data);
  Operand Constant(const Tensor& tensor);
  // These copy one number for each element from a span, vector, array or list,
  // and cast it to the data type.
  template <typename Elements>
  Operand Constant(const TensorType& type, const Elements& elements);
  template <typename T>
  Operand Constant(const TensorType& type, std::initializer_list<T> elements) {
    return Constant<std::initializer_list<T>>(type, elements);
  }
  // A scalar.
  Operand Constant(DataType data_type, Number value);

  // An output may be any operand, also an input or a constant. Inputs that no
  // output depends on remain inputs.
  absl::StatusOr<Graph> Build(const NamedOperands& outputs) const;

  const absl::Status& status() const { return status_; }
  // Returns the kept error and forgets it. The call that failed has changed
  // nothing, so building can go on.
  absl::Status TakeError() { return std::exchange(status_, absl::OkStatus()); }

  // Valid for as long as the builder. A placeholder is a float32 scalar. An
  // open extent is -1 here, and a formula in ShapeOf.
  const TensorType& TypeOf(Operand operand) const;
  Dims ShapeOf(Operand operand) const;

  // Any operator, with operands in the order of docs/operators.md and
  // attributes by their WebNN names. Optional operands at the end may be left
  // off. There is always at least one result.
  std::vector<Operand> Apply(
      Op op, const std::vector<std::optional<Operand>>& operands,
      Attributes attributes = {}, std::string label = "");

  // Elementwise arithmetic. Two operands broadcast against each other.
  Operand Add(Operand a, Operand b, const OperatorOptions& options = {});
  Operand Sub(Operand a, Operand b, const OperatorOptions& options = {});
  Operand Mul(Operand a, Operand b, const OperatorOptions& options = {});
  Operand Div(Operand a, Operand b, const OperatorOptions& options = {});
  Operand Max(Operand a, Operand b, const OperatorOptions& options = {});
  Operand Min(Operand a, Operand b, const OperatorOptions& options = {});
  Operand Pow(Operand a, Operand b, const OperatorOptions& options = {});
  Operand Abs(Operand input, const OperatorOptions& options = {});
  Operand Ceil(Operand input, const OperatorOptions& options = {});
  Operand Cos(Operand input, const OperatorOptions& options = {});
  Operand Erf(Operand input, const OperatorOptions& options = {});
  Operand Exp(Operand input, const OperatorOptions& options = {});
  Operand Floor(Operand input, const OperatorOptions& options = {});
  Operand Identity(Operand input, const OperatorOptions& options = {});
  Operand Log(Operand input, const OperatorOptions& options = {});
  Operand Neg(Operand input, const OperatorOptions& options = {});
  Operand Reciprocal(Operand input, const OperatorOptions& options = {});
  Operand RoundEven(Operand input, const OperatorOptions& options = {});
  Operand Sign(Operand input, const OperatorOptions& options = {});
  Operand Sin(Operand input, const OperatorOptions& options = {});
  Operand Sqrt(Operand input, const OperatorOptions& options = {});
  Operand Tan(Operand input, const OperatorOptions& options = {});

  // Comparisons and logic. A truth value is a uint8.
  Operand Equal(Operand a, Operand b, const OperatorOptions& options = {});
  Operand NotEqual(Operand a, Operand b, const OperatorOptions& options = {});
  Operand Greater(Operand a, Operand b, const OperatorOptions& options = {});
  Operand GreaterOrEqual(Operand a, Operand b,
                         const OperatorOptions& options = {});
  Operand Lesser(Operand a, Operand b, const OperatorOptions& options = {});
  Operand LesserOrEqual(Operand a, Operand b,
                        const OperatorOptions& options = {});
  Operand LogicalAnd(Operand a, Operand b, const OperatorOptions& options = {});
  Operand LogicalOr(Operand a, Operand b, const OperatorOptions& options = {});
  Operand LogicalXor(Operand a, Operand b, const OperatorOptions& options = {});
  Operand LogicalNot(Operand a, const OperatorOptions& options = {});
  Operand IsNaN(Operand a, const OperatorOptions& options = {});
  Operand IsInfinite(Operand a, const OperatorOptions& options = {});
  Operand Where(Operand condition, Operand true_value, Operand false_value,
                const OperatorOptions& options = {});

  // Activations.
  Operand Gelu(Operand input, const OperatorOptions& options = {});
  Operand HardSwish(Operand input, const OperatorOptions& options = {});
  Operand Relu(Operand input, const OperatorOptions& options = {});
  Operand Sigmoid(Operand input, const OperatorOptions& options = {});
  Operand Softplus(Operand input, const OperatorOptions& options = {});
  Operand Softsign(Operand input, const OperatorOptions& options = {});
  Operand Tanh(Operand input, const OperatorOptions& options = {});
  Operand Clamp(Operand input, const ClampOptions& options = {});
  Operand Elu(Operand input, const EluOptions& options = {});
  Operand HardSigmoid(Operand input, const HardSigmoidOptions& options = {});
  Operand LeakyRelu(Operand input, const LeakyReluOptions& options = {});
  Operand Linear(Operand input, const LinearOptions& options = {});
  Operand Prelu(Operand input, Operand slope,
                const OperatorOptions& options = {});
  Operand Softmax(Operand input, int64_t axis,
                  const OperatorOptions& options = {});

  // Conversions.
  Operand Cast(Operand input, DataType data_type,
               const OperatorOptions& options = {});
  Operand QuantizeLinear(Operand input, Operand scale, Operand zero_point,
                         const OperatorOptions& options = {});
  Operand DequantizeLinear(Operand input, Operand scale, Operand zero_point,
                           const OperatorOptions& options = {});

  // Products and windows.
  Operand Matmul(Operand a, Operand b, const OperatorOptions& options = {});
  Operand Gemm(Operand a, Operand b, const GemmOptions& options = {});
  Operand Conv2d(Operand input, Operand filter,
                 const Conv2dOptions& options = {});
  Operand ConvTranspose2d(Operand input, Operand filter,
                          const ConvTranspose2dOptions& options = {});
  Operand AveragePool2d(Operand input, const Pool2dOptions& options = {});
  Operand L2Pool2d(Operand input, const Pool2dOptions& options = {});
  Operand MaxPool2d(Operand input, const Pool2dOptions& options = {});
  Operand Resample2d(Operand input, const Resample2dOptions& options = {});

  // Normalizations.
  Operand BatchNormalization(Operand input, Operand mean, Operand variance,
                             const BatchNormalizationOptions& options = {});
  Operand InstanceNormalization(
      Operand input, const InstanceNormalizationOptions& options = {});
  Operand LayerNormalization(Operand input,
                             const LayerNormalizationOptions& options = {});

  // Reductions.
  Operand ReduceL1(Operand input, const ReduceOptions& options = {});
  Operand ReduceL2(Operand input, const ReduceOptions& options = {});
  Operand ReduceLogSum(Operand input, const ReduceOptions& options = {});
  Operand ReduceLogSumExp(Operand input, const ReduceOptions& options = {});
  Operand ReduceMax(Operand input, const ReduceOptions& options = {});
  Operand ReduceMean(Operand input, const ReduceOptions& options = {});
  Operand ReduceMin(Operand input, const ReduceOptions& options = {});
  Operand ReduceProduct(Operand input, const ReduceOptions& options = {});
  Operand ReduceSum(Operand input, const ReduceOptions& options = {});
  Operand ReduceSumSquare(Operand input, const ReduceOptions& options = {});
  Operand ArgMin(Operand input, int64_t axis,
                 const ArgMinMaxOptions& options = {});
  Operand ArgMax(Operand input, int64_t axis,
                 const ArgMinMaxOptions& options = {});
  Operand CumulativeSum(Operand input, int64_t axis,
                        const CumulativeSumOptions& options = {});

  // Data movement.
  Operand Concat(const std::vector<Operand>& inputs, int64_t axis,
                 const OperatorOptions& options = {});
  Operand Expand(Operand input, Dims new_shape,
                 const OperatorOptions& options = {});
  Operand Reshape(Operand input, Dims new_shape,
                  const OperatorOptions& options = {});
  Operand Pad(Operand input, Dims beginning_padding, Dims ending_padding,
              const PadOptions& options = {});
  Operand Reverse(Operand input, const ReverseOptions& options = {});
  Operand Slice(Operand input, Dims starts, Dims sizes,
                const SliceOptions& options = {});
  Operand Tile(Operand input, Dims repetitions,
               const OperatorOptions& options = {});
  Operand Transpose(Operand input, const TransposeOptions& options = {});
  Operand Triangular(Operand input, const TriangularOptions& options = {});
  // Into `splits` equal parts, or into parts of the sizes listed. The last
  // overload keeps `{6}` from meaning 6.
  std::vector<Operand> Split(Operand input, int64_t splits,
                             const AxisOptions& options = {});
  std::vector<Operand> Split(Operand input, Dims splits,
                             const AxisOptions& options = {});
  std::vector<Operand> Split(Operand input,
                             std::initializer_list<int64_t> splits,
                             const AxisOptions& options = {});

  // Indexing. Indices out of range are clamped.
  Operand Gather(Operand input, Operand indices,
                 const AxisOptions& options = {});
  Operand GatherElements(Operand input, Operand indices,
                         const AxisOptions& options = {});
  Operand GatherND(Operand input, Operand indices,
                   const OperatorOptions& options = {});
  Operand ScatterElements(Operand input, Operand indices, Operand updates,
                          const AxisOptions& options = {});
  Operand ScatterND(Operand input, Operand indices, Operand updates,
                    const OperatorOptions& options = {});

  // Recurrent networks. The results are the hidden state, an LSTM's cell state,
  // and with `return_sequence` the hidden state of every step.
  std::vector<Operand> Gru(Operand input, Operand weight,
                           Operand recurrent_weight, Dim steps,
                           int64_t hidden_size, const GruOptions& options = {});
  Operand GruCell(Operand input, Operand weight, Operand recurrent_weight,
                  Operand hidden_state, int64_t hidden_size,
                  const GruCellOptions& options = {});
  std::vector<Operand> Lstm(Operand input, Operand weight,
                            Operand recurrent_weight, Dim steps,
                            int64_t hidden_size,
                            const LstmOptions& options = {});
  std::vector<Operand> LstmCell(Operand input, Operand weight,
                                Operand recurrent_weight, Operand hidden_state,
                                Operand cell_state, int64_t hidden_size,
                                const LstmCellOptions& options = {});

  // Extensions to WebNN, which docs/normalization.md describes. Training gives
  // the output, the mean and the variance. Backward gives the input's gradient
  // and then the scale's and the bias's, as far as `propagation` asks for them.
  std::vector<Operand> BatchNormalizationTraining(
      Operand input, const BatchNormalizationOptions& options = {});
  std::vector<Operand> BatchNormalizationBackward(
      Operand grad_output, Operand input, Operand mean, Operand variance,
      const BatchNormalizationBackwardOptions& options = {});
  Operand GroupNormalization(Operand input, int64_t groups,
                             const GroupNormalizationOptions& options = {});
  std::vector<Operand> GroupNormalizationTraining(
      Operand input, int64_t groups,
      const GroupNormalizationTrainingOptions& options = {});
  std::vector<Operand> GroupNormalizationBackward(
      Operand grad_output, Operand input, Operand mean, Operand variance,
      int64_t groups, const GroupNormalizationBackwardOptions& options = {});
  Operand LocalResponseNormalization(
      Operand input, int64_t size,
      const LocalResponseNormalizationOptions& options = {});
  Operand LocalResponseNormalizationBackward(
      Operand grad_output, Operand input, int64_t size,
      const LocalResponseNormalizationOptions& options = {});
  Operand ReluBackward(Operand grad_output, Operand output,
                       const OperatorOptions& options = {});
  // An extension that turns sizes into values: the int64[count] whose element
  // i is start + i * step.
  Operand Range(Dim start, Dim count, int64_t step = 1,
                const OperatorOptions& options = {});

 private:
  bool Owns(Operand operand) const;
  // Why `operand`, which the user knows as `name`, is not ours.
  static absl::Status NotOwned(std::string_view name, Operand operand);
  // Keeps the first error. True if there has been none.
  bool Check(const absl::Status& status);
  // Whether the graph may have one more tensor, of this type.
  absl::Status CheckRoomFor(DataType data_type, const Dims& shape) const;
  Operand AddValue(Value value);
  absl::StatusOr<std::vector<Operand>> AddNode(
      Node node, const std::vector<std::optional<Operand>>& operands);
  Operand FillConstant(const TensorType& type, int64_t count,
                       absl::FunctionRef<void(Tensor&)> fill);

  uint64_t id_;
  int64_t max_tensor_bytes_;
  absl::Status status_;
  Graph graph_;  // With no outputs.
  // Of its values. These never move, so that TypeOf can refer to them.
  std::deque<TensorType> types_;
  std::set<std::string> input_names_;
  // The named sizes that it has met.
  std::map<std::string, DimOptions, std::less<>> symbols_;
  // A key for each of the graph's constraints, so that none is stated twice.
  std::set<Dims> demanded_;
  TensorType placeholder_type_;
};

template <typename Elements>
Operand GraphBuilder::Constant(const TensorType& type,
                               const Elements& elements) {
  const auto* data = std::data(elements);
  using T = std::remove_cvref_t<decltype(*data)>;
  static_assert(!std::is_same_v<T, uint16_t>,
                "pass float16 values as floats, or their bits in a Buffer");
  const int64_t count = std::ssize(elements);
  return FillConstant(type, count, [&](Tensor& tensor) {
    if (std::is_same_v<T, float> && type.data_type == DataType::kFloat32) {
      std::memcpy(tensor.data.mutable_data(), data, tensor.data.size());
    } else {
      for (int64_t i = 0; i < count; ++i) tensor.Set(i, data[i]);
    }
  });
}

}  // namespace weldnn

#endif  // WELDNN_BUILDER_H_
