// RNN, GRU and LSTM, as WebNN's gru and lstm. What WebNN lacks is said in
// attributes of our own, which a layer gets only if it needs them.

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "formats/onnx/converters/activations.h"
#include "formats/onnx/converters/converters.h"

namespace weldnn::onnx {
namespace {

// The inputs that all three have. An LSTM's initial cell state and peepholes
// follow.
constexpr int kWeight = 1;
constexpr int kRecurrentWeight = 2;
constexpr int kBias = 3;
constexpr int kLengths = 4;
constexpr int kInitialState = 5;
constexpr int kPeepholes = 7;

struct Kind {
  Op op;
  std::string layout;                    // A letter for each gate.
  std::vector<std::string> activations;  // By default.

  int64_t gates() const { return std::ssize(layout); }
  int states() const { return op == Op::kLstm ? 2 : 1; }
};

struct Layer {
  Kind kind;
  bool batch_first;
  std::string direction;  // In WebNN's words.
  int64_t directions;
  Dim steps;
  Dim batch;
  int64_t width;
  int64_t hidden;
};

// Those that have parameters take them from two lists, in turn.
absl::StatusOr<std::vector<Activation>> Activations(NodeView& node,
                                                    const Layer& layer,
                                                    int64_t direction) {
  const auto given = node.Find<std::vector<std::string>>("activations");
  const std::vector<std::string>& names =
      given ? *given : layer.kind.activations;
  const int64_t count = std::ssize(layer.kind.activations);
  if (given && std::ssize(names) < count * layer.directions) {
    return Invalid("there are ", names.size(), " activations, but ",
                   count * layer.directions, " are needed");
  }
  const std::array lists = {node.Find<std::vector<double>>("activation_alpha"),
                            node.Find<std::vector<double>>("activation_beta")};
  std::array<size_t, 2> taken = {};
  std::vector<Activation> all;
  for (int64_t i = 0; i < count * (given ? direction + 1 : 1); ++i) {
    WELDNN_ASSIGN_OR_RETURN(all.emplace_back(), Activation::Named(names[i]));
    for (int j = 0; j < all.back().parameter_count; ++j) {
      if (lists[j] && taken[j] < lists[j]->size())
        all.back().parameters[j] = (*lists[j])[taken[j]++];
    }
  }
  return std::vector(all.end() - count, all.end());
}

// Whether a sequence of the batch may end early.
bool IsRagged(NodeView& node, const Layer& layer) {
  if (!node.Has(kLengths)) return false;
  if (!node.Bound(kLengths).known && !node.Bound(kLengths).sizes) return true;
  const absl::StatusOr<Dims> lengths = node.KnownSizes(kLengths);
  return !lengths.ok() || *lengths != Dims(lengths->size(), layer.steps);
}

// All attributes but the direction.
absl::StatusOr<Attributes> CellAttributes(NodeView& node, const Layer& layer,
                                          int64_t direction) {
  const NameMap<std::string> offered = {{"Affine", "linear"},
                                        {"Elu", "elu"},
                                        {"HardSigmoid", "hardSigmoid"},
                                        {"LeakyRelu", "leakyRelu"},
                                        {"Relu", "relu"},
                                        {"ScaledTanh", "scaledTanh"},
                                        {"Sigmoid", "sigmoid"},
                                        {"Softplus", "softplus"},
                                        {"Softsign", "softsign"},
                                        {"Tanh", "tanh"},
                                        {"ThresholdedRelu", "thresholdedRelu"}};
  WELDNN_ASSIGN_OR_RETURN(auto activations,
                          Activations(node, layer, direction));
  // An RNN is a GRU of one gate, which has no use for its second activation.
  if (activations.size() == 1) activations.push_back(activations.front());
  std::vector<std::string> names;
  std::vector<double> parameters;
  for (const Activation& activation : activations) {
    const auto found = offered.find(activation.name);
    if (found == offered.end())
      return Unsupported("the activation ", activation.name);
    names.push_back(found->second);
    for (const double parameter : activation.parameters)
      parameters.push_back(parameter);
  }
  Attributes attributes = {{"hiddenSize", layer.hidden},
                           {"returnSequence", true},
                           {"layout", layer.kind.layout},
                           {"activations", names}};
  attributes.SetSize("steps", layer.steps);
  if (std::ranges::any_of(activations, &Activation::parameter_count))
    attributes.Set("activationParameters", parameters);
  if (const auto clip = node.Find<double>("clip"))
    attributes.Set("clip", Number(*clip));
  if (layer.kind.layout == "zrn")
    attributes.Set("resetAfter", node.Flag("linear_before_reset"));
  if (layer.kind.op == Op::kLstm && node.Flag("input_forget"))
    attributes.Set("coupledGates", true);
  if (node.Has(kPeepholes)) attributes.Set("peepAtNewCell", true);
  return attributes;
}

bool HaveSameActivations(const Attributes& a, const Attributes& b) {
  constexpr std::string_view kParameters = "activationParameters";
  return a.Strings("activations") == b.Strings("activations") &&
         (!a.Has(kParameters) ||
          a.Floats(kParameters) == b.Floats(kParameters));
}

// Those of gru or lstm. All but the first have the directions as their first
// axis.
using Operands = std::vector<std::optional<Operand>>;

Operands OperandsOf(NodeView& node, const Layer& layer) {
  const auto batch_second = [&](int input) -> std::optional<Operand> {
    if (!node.Has(input)) return std::nullopt;
    return node.Transpose(node.Input(input),
                          layer.batch_first ? Ints{1, 0, 2} : Ints{0, 1, 2});
  };
  const auto bias = [&](int64_t half) -> std::optional<Operand> {
    if (!node.Has(kBias)) return std::nullopt;
    const int64_t columns = layer.kind.gates() * layer.hidden;
    return node.Slice(node.Input(kBias), 1, half * columns, columns);
  };
  Operands operands = {batch_second(0), node.Input(kWeight),
                       node.Input(kRecurrentWeight), bias(0), bias(1)};
  if (layer.kind.op == Op::kLstm)
    operands.push_back(node.OptionalInput(kPeepholes));
  for (int i = 0; i < layer.kind.states(); ++i)
    operands.push_back(batch_second(kInitialState + i));
  return operands;
}

// Here and below, the results are ONNX's, with the steps ahead of the batch.
std::vector<Operand> RunWhole(NodeView& node, const Layer& layer,
                              const Operands& operands, Attributes attributes,
                              const std::string& direction) {
  attributes.Set("direction", direction);
  std::vector<Operand> results = node.builder().Apply(
      layer.kind.op, operands, std::move(attributes), node.label());
  std::ranges::rotate(results, results.end() - 1);
  return results;
}

// One direction of a layer whose sequences may end early. It runs forward
// through all the steps, and what comes after a sequence's end is dropped.
std::vector<Operand> RunRagged(NodeView& node, const Layer& layer,
                               const Operands& given, Attributes attributes,
                               const std::string& direction) {
  const Operand length = node.Binary(
      Op::kMin,
      node.Cast(node.InputAs(kLengths, {1, layer.batch, 1}), DataType::kInt64),
      node.Size(layer.steps));
  const Operand step = node.Iota(layer.steps, 2);
  const Operand idle = node.Binary(Op::kGreaterOrEqual, step, length);
  const auto at_steps = [&](Operand x, Operand steps, const Dims& shape) {
    return node.Apply(Op::kGatherElements, {x, node.Expand(steps, shape)});
  };
  const auto in_order = [&](Operand x, int64_t width) {
    if (direction == "backward") {
      x = at_steps(x, node.Sub(node.Sub(length, 1), step),
                   {layer.steps, layer.batch, width});
    }
    return node.Where(idle, 0, x);
  };
  Operands operands = given;
  operands[0] = in_order(*given[0], layer.width);
  const int states = layer.kind.states();
  if (states == 2) attributes.Set("returnCellSequence", true);
  const std::vector<Operand> made = node.builder().Apply(
      layer.kind.op, operands, std::move(attributes), node.label());
  const auto all_steps = [&](int state) {
    return node.Reshape(made[states + state],
                        {layer.steps, layer.batch, layer.hidden});
  };
  std::vector<Operand> results = {
      node.Reshape(in_order(all_steps(0), layer.hidden),
                   {layer.steps, 1, layer.batch, layer.hidden})};
  for (int state = 0; state < states; ++state) {
    const Operand last = at_steps(all_steps(state), node.Sub(length, 1),
                                  {1, layer.batch, layer.hidden});
    // ONNX is silent on a sequence of no steps, and ONNX Runtime gives zeros.
    results.push_back(node.Where(node.Less(0, length), last, 0));
  }
  return results;
}

absl::StatusOr<std::vector<Operand>> Run(NodeView& node, const Layer& layer) {
  const Operands operands = OperandsOf(node, layer);
  const auto run = IsRagged(node, layer) ? RunRagged : RunWhole;
  WELDNN_ASSIGN_OR_RETURN(const Attributes first,
                          CellAttributes(node, layer, 0));
  WELDNN_ASSIGN_OR_RETURN(const Attributes last,
                          CellAttributes(node, layer, layer.directions - 1));
  if (layer.directions == 1 ||
      (run == RunWhole && HaveSameActivations(first, last)))
    return run(node, layer, operands, first, layer.direction);

  const auto one_way = [&](int64_t direction) {
    Operands own = operands;
    for (size_t i = 1; i < own.size(); ++i) {
      if (own[i]) own[i] = node.Slice(*own[i], 0, direction, 1);
    }
    return own;
  };
  std::vector<Operand> results = run(node, layer, one_way(0), first, "forward");
  const std::vector<Operand> back =
      run(node, layer, one_way(1), last, "backward");
  for (size_t i = 0; i < results.size(); ++i)
    results[i] = node.Concat({results[i], back[i]}, i == 0 ? 1 : 0);
  return results;
}

absl::Status CheckShapes(NodeView& node, const Layer& layer) {
  const int64_t count = layer.directions;
  const int64_t columns = layer.kind.gates() * layer.hidden;
  Dims state = {count, layer.batch, layer.hidden};
  if (layer.batch_first) std::swap(state[0], state[1]);
  int input = kWeight;
  for (const Dims& shape : std::vector<Dims>{{count, columns, layer.width},
                                             {count, columns, layer.hidden},
                                             {count, 2 * columns},
                                             {layer.batch},
                                             state,
                                             state,
                                             {count, 3 * layer.hidden}}) {
    WELDNN_RETURN_IF_ERROR(node.ExpectShape(input++, shape));
  }
  if (node.Int("hidden_size", layer.hidden) != layer.hidden) {
    return Invalid("hidden_size must be ", layer.hidden, ", as in the weights");
  }
  return absl::OkStatus();
}

Outputs Recurrent(NodeView& node, const Kind& kind) {
  WELDNN_ASSIGN_OR_RETURN(Dims input, node.ShapeOf(0, 3, 3));
  WELDNN_ASSIGN_OR_RETURN(const Dims recurrent,
                          node.ShapeOf(kRecurrentWeight, 3, 3));
  const NameMap<std::string> directions = {{"forward", "forward"},
                                           {"reverse", "backward"},
                                           {"bidirectional", "both"}};
  const std::string name = node.String("direction", "forward");
  if (!directions.contains(name)) return Unsupported("direction=", name);
  const std::string& direction = directions.at(name);
  node.Ignore("output_sequence");
  const bool batch_first = node.Flag("layout");
  if (batch_first) std::swap(input[0], input[1]);
  const Layer layer{
      .kind = kind,
      .batch_first = batch_first,
      .direction = direction,
      .directions = direction == "both" ? 2 : 1,
      .steps = input[0],
      .batch = input[1],
      .width = node.sizes().Settle(input[2], "needs a fixed input size"),
      .hidden = node.sizes().Settle(recurrent[2], "needs a fixed hidden size")};
  WELDNN_RETURN_IF_ERROR(CheckShapes(node, layer));
  WELDNN_ASSIGN_OR_RETURN(std::vector<Operand> results, Run(node, layer));
  for (size_t i = 0; batch_first && i < results.size(); ++i) {
    results[i] =
        node.Transpose(results[i], i == 0 ? Ints{2, 0, 1, 3} : Ints{1, 0, 2});
  }
  return OutputList(node, results);
}

Outputs Rnn(NodeView& node) {
  return Recurrent(node, {Op::kGru, "n", {"Tanh"}});
}

Outputs Gru(NodeView& node) {
  return Recurrent(node, {Op::kGru, "zrn", {"Sigmoid", "Tanh"}});
}

Outputs Lstm(NodeView& node) {
  return Recurrent(node, {Op::kLstm, "iofg", {"Sigmoid", "Tanh", "Tanh"}});
}

constexpr Converter kConverters[] = {
    {"GRU", 3, 6, Gru},
    {"LSTM", 3, 8, Lstm},
    {"RNN", 3, 6, Rnn},
};

}  // namespace

absl::Span<const Converter> RecurrentConverters() { return kConverters; }

}  // namespace weldnn::onnx
