// The options of GraphBuilder's methods: WebNN's dictionaries, with their
// members in the same order and with the same defaults. A label names the
// operator in errors and profiles. The extensions' options come last.

#ifndef WELDNN_OPTIONS_H_
#define WELDNN_OPTIONS_H_

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "weldnn/data_type.h"
#include "weldnn/number.h"
#include "weldnn/operand.h"

namespace weldnn {

// Enumerators stand in the order of their strings in the operator table.
enum class InputLayout : uint8_t { kNchw, kNhwc };
enum class Conv2dFilterLayout : uint8_t { kOihw, kHwio, kOhwi, kIhwo };
enum class ConvTranspose2dFilterLayout : uint8_t { kIohw, kHwoi, kOhwi };
enum class RoundingType : uint8_t { kFloor, kCeil };
enum class PaddingMode : uint8_t { kConstant, kEdge, kReflection };
enum class InterpolationMode : uint8_t { kNearestNeighbor, kLinear };
enum class RecurrentActivation : uint8_t { kRelu, kSigmoid, kTanh };
enum class RecurrentDirection : uint8_t { kForward, kBackward, kBoth };
enum class GruWeightLayout : uint8_t { kZrn, kRzn };
enum class LstmWeightLayout : uint8_t { kIofg, kIfgo };
enum class Gradients : uint8_t { kAll, kData, kWeights };
enum class ResponseRegion : uint8_t { kAcross, kWithin };

// A list that may be left out. Unlike a std::optional it takes `{2, 3}`, and
// `{}` is the empty list: to reduce over no axes is not to reduce over all.
struct OptionalInts {
  // NOLINTBEGIN(google-explicit-constructor)
  OptionalInts(std::nullopt_t /*absent*/) {}
  OptionalInts(std::initializer_list<int64_t> items) : list(items) {}
  OptionalInts(std::vector<int64_t> items) : list(std::move(items)) {}
  // NOLINTEND(google-explicit-constructor)

  std::optional<std::vector<int64_t>> list;
};

struct OperatorOptions {
  std::string label;
};

struct ArgMinMaxOptions {
  bool keep_dimensions = false;
  DataType output_data_type = DataType::kInt32;
  std::string label;
};

struct BatchNormalizationOptions {
  std::optional<Operand> scale;
  std::optional<Operand> bias;
  int64_t axis = 1;
  double epsilon = 1e-5;
  std::string label;
};

struct ClampOptions {
  std::optional<Number> min_value;
  std::optional<Number> max_value;
  std::string label;
};

struct Conv2dOptions {
  std::vector<int64_t> padding = {0, 0, 0, 0};  // Top, bottom, left, right.
  std::vector<int64_t> strides = {1, 1};
  std::vector<int64_t> dilations = {1, 1};
  int64_t groups = 1;
  InputLayout input_layout = InputLayout::kNchw;
  Conv2dFilterLayout filter_layout = Conv2dFilterLayout::kOihw;
  std::optional<Operand> bias;
  std::string label;
};

struct ConvTranspose2dOptions {
  std::vector<int64_t> padding = {0, 0, 0, 0};  // Top, bottom, left, right.
  std::vector<int64_t> strides = {1, 1};
  std::vector<int64_t> dilations = {1, 1};
  std::vector<int64_t> output_padding = {0, 0};
  OptionalInts output_sizes = std::nullopt;  // Overrides `output_padding`.
  int64_t groups = 1;
  InputLayout input_layout = InputLayout::kNchw;
  ConvTranspose2dFilterLayout filter_layout =
      ConvTranspose2dFilterLayout::kIohw;
  std::optional<Operand> bias;
  std::string label;
};

struct CumulativeSumOptions {
  bool exclusive = false;
  bool reversed = false;
  std::string label;
};

struct EluOptions {
  double alpha = 1;
  std::string label;
};

// Of gather, gatherElements, scatterElements and split.
struct AxisOptions {
  int64_t axis = 0;
  std::string label;
};

struct GemmOptions {
  std::optional<Operand> c;
  double alpha = 1;
  double beta = 1;
  bool a_transpose = false;
  bool b_transpose = false;
  std::string label;
};

struct GruOptions {
  std::optional<Operand> bias;
  std::optional<Operand> recurrent_bias;
  std::optional<Operand> initial_hidden_state;
  bool reset_after = true;
  bool return_sequence = false;
  RecurrentDirection direction = RecurrentDirection::kForward;
  GruWeightLayout layout = GruWeightLayout::kZrn;
  std::vector<RecurrentActivation> activations = {RecurrentActivation::kSigmoid,
                                                  RecurrentActivation::kTanh};
  std::string label;
};

struct GruCellOptions {
  std::optional<Operand> bias;
  std::optional<Operand> recurrent_bias;
  bool reset_after = true;
  GruWeightLayout layout = GruWeightLayout::kZrn;
  std::vector<RecurrentActivation> activations = GruOptions().activations;
  std::string label;
};

struct HardSigmoidOptions {
  double alpha = 0.2;
  double beta = 0.5;
  std::string label;
};

struct InstanceNormalizationOptions {
  std::optional<Operand> scale;
  std::optional<Operand> bias;
  double epsilon = 1e-5;
  InputLayout layout = InputLayout::kNchw;
  std::string label;
};

struct LayerNormalizationOptions {
  std::optional<Operand> scale;
  std::optional<Operand> bias;
  OptionalInts axes = std::nullopt;  // All but the first.
  double epsilon = 1e-5;
  std::string label;
};

struct LeakyReluOptions {
  double alpha = 0.01;
  std::string label;
};

struct LinearOptions {
  double alpha = 1;
  double beta = 0;
  std::string label;
};

struct LstmOptions {
  std::optional<Operand> bias;
  std::optional<Operand> recurrent_bias;
  std::optional<Operand> peephole_weight;
  std::optional<Operand> initial_hidden_state;
  std::optional<Operand> initial_cell_state;
  bool return_sequence = false;
  RecurrentDirection direction = RecurrentDirection::kForward;
  LstmWeightLayout layout = LstmWeightLayout::kIofg;
  std::vector<RecurrentActivation> activations = {RecurrentActivation::kSigmoid,
                                                  RecurrentActivation::kTanh,
                                                  RecurrentActivation::kTanh};
  std::string label;
};

struct LstmCellOptions {
  std::optional<Operand> bias;
  std::optional<Operand> recurrent_bias;
  std::optional<Operand> peephole_weight;
  LstmWeightLayout layout = LstmWeightLayout::kIofg;
  std::vector<RecurrentActivation> activations = LstmOptions().activations;
  std::string label;
};

struct PadOptions {
  PaddingMode mode = PaddingMode::kConstant;
  Number value = 0;
  std::string label;
};

struct Pool2dOptions {
  OptionalInts window_dimensions = std::nullopt;  // The whole image.
  std::vector<int64_t> padding = {0, 0, 0, 0};    // Top, bottom, left, right.
  std::vector<int64_t> strides = {1, 1};
  std::vector<int64_t> dilations = {1, 1};
  InputLayout layout = InputLayout::kNchw;
  RoundingType output_shape_rounding = RoundingType::kFloor;
  OptionalInts output_sizes = std::nullopt;  // Overrides the rounding.
  std::string label;
};

struct ReduceOptions {
  OptionalInts axes = std::nullopt;  // All.
  bool keep_dimensions = false;
  std::string label;
};

struct Resample2dOptions {
  InterpolationMode mode = InterpolationMode::kNearestNeighbor;
  std::vector<double> scales = {1, 1};  // Rounded to float32.
  OptionalInts sizes = std::nullopt;    // Overrides `scales`.
  std::vector<int64_t> axes = {2, 3};
  std::string label;
};

struct ReverseOptions {
  OptionalInts axes = std::nullopt;  // All.
  std::string label;
};

struct SliceOptions {
  OptionalInts strides = std::nullopt;  // 1 on each axis.
  std::string label;
};

struct TransposeOptions {
  OptionalInts permutation = std::nullopt;  // The axes in reverse.
  std::string label;
};

struct TriangularOptions {
  bool upper = true;
  int64_t diagonal = 0;
  std::string label;
};

struct BatchNormalizationBackwardOptions {
  std::optional<Operand> scale;
  // Only with Gradients::kData: sums that need not be taken again.
  std::optional<Operand> grad_scale;
  std::optional<Operand> grad_bias;
  int64_t axis = 1;
  double epsilon = 1e-5;
  bool use_global_stats = false;
  Gradients propagation = Gradients::kAll;
  std::string label;
};

struct GroupNormalizationOptions {
  std::optional<Operand> scale;
  std::optional<Operand> bias;
  // Both or neither. Left out, they are the input's own.
  std::optional<Operand> mean;
  std::optional<Operand> variance;
  int64_t axis = 1;
  double epsilon = 1e-5;
  std::string label;
};

using GroupNormalizationTrainingOptions = BatchNormalizationOptions;

struct GroupNormalizationBackwardOptions {
  std::optional<Operand> scale;
  int64_t axis = 1;
  double epsilon = 1e-5;
  bool use_global_stats = false;
  Gradients propagation = Gradients::kAll;  // Not kWeights.
  std::string label;
};

struct LocalResponseNormalizationOptions {
  double alpha = 1e-4;
  double beta = 0.75;
  double k = 1;
  ResponseRegion region = ResponseRegion::kAcross;
  int64_t axis = 1;
  std::string label;
};

}  // namespace weldnn

#endif  // WELDNN_OPTIONS_H_
