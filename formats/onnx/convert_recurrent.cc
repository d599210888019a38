// RNN, GRU and LSTM. They become WebNN's gru and lstm, whose code does not grow
// with the steps, or else are unrolled: those have few activations and no
// clipping, and their output gate peeps at the old cell state, not the new.

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "formats/onnx/activations.h"
#include "formats/onnx/converters.h"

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

// No more can be concatenated.
constexpr int64_t kMaxSteps = 8192;

// The hidden state, and an LSTM's cell state, each as [batch, hidden].
using State = std::vector<Operand>;

// One direction of a layer.
struct Cell {
  // The columns of `count` gates.
  Operand Gates(Operand x, int64_t first, int64_t count = 1) const {
    return node.Slice(x, 1, first * hidden, count * hidden);
  }
  // The hidden state's share in `count` gates.
  Operand Recur(Operand h, int64_t first, int64_t count) const {
    const Operand y =
        node.Apply(Op::kMatmul, {h, Gates(recurrent_weight, first, count)});
    return recurrent_bias ? node.Add(y, Gates(*recurrent_bias, first, count))
                          : y;
  }
  Operand Activate(int which, Operand x) const {
    if (clip) x = node.builder().Clamp(x, {-*clip, *clip, node.label()});
    return activations[which](node, x);
  }

  NodeView& node;
  int64_t hidden;
  std::vector<Activation> activations;
  std::optional<double> clip;
  Operand recurrent_weight;
  std::optional<Operand> recurrent_bias;
  std::optional<Operand> peepholes;
};

// In each step, `x` is the input's share in all gates.
State RnnStep(const Cell& cell, Operand x, const State& state) {
  return {cell.Activate(0, cell.node.Add(x, cell.Recur(state[0], 0, 1)))};
}

State GruStep(const Cell& cell, Operand x, const State& state) {
  NodeView& node = cell.node;
  const Operand h = state[0];
  const Operand gates =
      cell.Activate(0, node.Add(cell.Gates(x, 0, 2), cell.Recur(h, 0, 2)));
  const Operand update = cell.Gates(gates, 0);
  const Operand reset = cell.Gates(gates, 1);
  const Operand recurrent = node.Flag("linear_before_reset")
                                ? node.Mul(reset, cell.Recur(h, 2, 1))
                                : cell.Recur(node.Mul(reset, h), 2, 1);
  const Operand candidate =
      cell.Activate(1, node.Add(cell.Gates(x, 2), recurrent));
  return {
      node.Add(node.Mul(node.Sub(1, update), candidate), node.Mul(update, h))};
}

State LstmStep(const Cell& cell, Operand x, const State& state) {
  NodeView& node = cell.node;
  const Operand sums = node.Add(x, cell.Recur(state[0], 0, 4));
  const auto gate = [&](int index, Operand c) {
    Operand sum = cell.Gates(sums, index);
    if (cell.peepholes)
      sum = node.Add(sum, node.Mul(cell.Gates(*cell.peepholes, index), c));
    return cell.Activate(0, sum);
  };
  const Operand input = gate(0, state[1]);
  const Operand forget =
      node.Flag("input_forget") ? node.Sub(1, input) : gate(2, state[1]);
  const Operand c =
      node.Add(node.Mul(forget, state[1]),
               node.Mul(input, cell.Activate(1, cell.Gates(sums, 3))));
  return {node.Mul(gate(1, c), cell.activations[2](node, c)), c};
}

// What WebNN's operators take, with all directions in one.
struct Loop {
  Operand input;
  Operand weight;
  Operand recurrent_weight;
  Operand bias;
  Operand recurrent_bias;
  State state;
  Dim steps;
  int64_t hidden;
  RecurrentDirection direction;
  std::vector<RecurrentActivation> activations;
};

std::vector<Operand> ApplyGru(NodeView& node, const Loop& loop,
                              bool reset_after) {
  return node.builder().Gru(loop.input, loop.weight, loop.recurrent_weight,
                            loop.steps, loop.hidden,
                            {.bias = loop.bias,
                             .recurrent_bias = loop.recurrent_bias,
                             .initial_hidden_state = loop.state[0],
                             .reset_after = reset_after,
                             .return_sequence = true,
                             .direction = loop.direction,
                             .activations = loop.activations,
                             .label = node.label()});
}

// As a GRU whose update gate is always relu(0), and whose reset gate relu(1).
std::vector<Operand> RnnLoop(NodeView& node, const Loop& rnn) {
  Loop loop = rnn;
  for (Operand* x :
       {&loop.weight, &loop.recurrent_weight, &loop.recurrent_bias}) {
    *x = node.Pad(*x, 1, 2 * loop.hidden, 0);
  }
  loop.bias =
      node.Pad(node.Pad(loop.bias, 1, loop.hidden, 0, 1), 1, loop.hidden, 0);
  loop.activations.insert(loop.activations.begin(), RecurrentActivation::kRelu);
  return ApplyGru(node, loop, /*reset_after=*/true);
}

std::vector<Operand> GruLoop(NodeView& node, const Loop& loop) {
  return ApplyGru(node, loop, node.Flag("linear_before_reset"));
}

std::vector<Operand> LstmLoop(NodeView& node, const Loop& loop) {
  return node.builder().Lstm(loop.input, loop.weight, loop.recurrent_weight,
                             loop.steps, loop.hidden,
                             {.bias = loop.bias,
                              .recurrent_bias = loop.recurrent_bias,
                              .initial_hidden_state = loop.state[0],
                              .initial_cell_state = loop.state[1],
                              .return_sequence = true,
                              .direction = loop.direction,
                              .activations = loop.activations,
                              .label = node.label()});
}

struct Kind {
  int64_t gates;
  int states;
  std::vector<std::string> activations;  // By default.
  State (*step)(const Cell&, Operand, const State&);
  std::vector<Operand> (*loop)(NodeView&, const Loop&);
};

struct Layer {
  Kind kind;
  bool batch_first;
  RecurrentDirection direction;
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

// The activations, or none if WebNN's operators cannot run the layer.
absl::StatusOr<std::vector<RecurrentActivation>> LoopActivations(
    NodeView& node, const Layer& layer) {
  WELDNN_ASSIGN_OR_RETURN(const auto first, Activations(node, layer, 0));
  WELDNN_ASSIGN_OR_RETURN(const auto last,
                          Activations(node, layer, layer.directions - 1));
  const NameMap<RecurrentActivation> offered = {
      {"Relu", RecurrentActivation::kRelu},
      {"Sigmoid", RecurrentActivation::kSigmoid},
      {"Tanh", RecurrentActivation::kTanh}};
  std::vector<RecurrentActivation> activations;
  for (size_t i = 0; i < first.size(); ++i) {
    const auto found = offered.find(first[i].name);
    if (found != offered.end() && first[i].name == last[i].name)
      activations.push_back(found->second);
  }
  const bool is_lstm = layer.kind.states == 2;
  const bool fits =
      activations.size() == first.size() && !node.Has(kPeepholes) &&
      !node.Find<double>("clip") && !(is_lstm && node.Flag("input_forget")) &&
      !(is_lstm && first[0].name != "Sigmoid" && IsRagged(node, layer));
  if (!fits) activations.clear();
  return activations;
}

// Makes an LSTM keep its cell state where it is `idle`, by one more feature
// that shuts the input gate and opens the forget gate.
void HoldCells(NodeView& node, Operand idle, Loop& loop) {
  constexpr double kSaturating = 1e30;
  const DataType type = node.TypeOf(loop.input).data_type;
  const auto gates = [&](int64_t count, double weight) {
    return node.Full({type, {1, count * loop.hidden, 1}}, weight);
  };
  loop.input = node.Concat({loop.input, node.Cast(idle, type)}, 2);
  loop.weight = node.Concat(
      {loop.weight,
       node.Concat({gates(2, -kSaturating), gates(1, kSaturating), gates(1, 0)},
                   1)},
      2);
}

// One direction of a layer whose sequences may end early. It runs forward
// through all the steps, and what comes after a sequence's end is dropped.
std::vector<Operand> RunRagged(NodeView& node, const Layer& layer, Loop loop,
                               int64_t direction) {
  const bool reverse =
      direction == 1 || layer.direction == RecurrentDirection::kBackward;
  loop.direction = RecurrentDirection::kForward;
  for (Operand* x :
       {&loop.weight, &loop.recurrent_weight, &loop.bias, &loop.recurrent_bias})
    *x = node.Slice(*x, 0, direction, 1);
  for (Operand& x : loop.state) x = node.Slice(x, 0, direction, 1);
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
    if (reverse) {
      x = at_steps(x, node.Sub(node.Sub(length, 1), step),
                   {layer.steps, layer.batch, width});
    }
    return node.Where(idle, 0, x);
  };
  loop.input = in_order(loop.input, layer.width);
  if (layer.kind.states == 2) HoldCells(node, idle, loop);
  std::vector<Operand> results = layer.kind.loop(node, loop);
  std::ranges::rotate(results, results.end() - 1);
  if (!node.builder().status().ok()) return results;
  const Operand all =
      node.Reshape(results[0], {layer.steps, layer.batch, layer.hidden});
  results[0] = node.Reshape(in_order(all, layer.hidden),
                            {layer.steps, 1, layer.batch, layer.hidden});
  results[1] =
      at_steps(all, node.Sub(length, 1), {1, layer.batch, layer.hidden});
  for (size_t i = 1; i < results.size(); ++i)
    results[i] = node.Where(node.Less(0, length), results[i], 0);
  return results;
}

void JoinDirections(NodeView& node, std::vector<Operand>& results,
                    const std::vector<Operand>& back) {
  for (size_t i = 0; i < std::min(results.size(), back.size()); ++i)
    results[i] = node.Concat({results[i], back[i]}, i == 0 ? 1 : 0);
}

// Gives ONNX's outputs, with the steps ahead of the batch.
std::vector<Operand> RunAsLoop(NodeView& node, const Layer& layer,
                               std::vector<RecurrentActivation> activations) {
  const auto batch_second = [&](int input) {
    return node.Transpose(node.Input(input),
                          layer.batch_first ? Ints{1, 0, 2} : Ints{0, 1, 2});
  };
  const auto zeros = [&](const Dims& shape) {
    return node.Expand(node.Scalar(0), shape);
  };
  const int64_t columns = layer.kind.gates * layer.hidden;
  const Operand biases = node.Has(kBias)
                             ? node.Input(kBias)
                             : zeros({layer.directions, 2 * columns});
  Loop loop{.input = batch_second(0),
            .weight = node.Input(kWeight),
            .recurrent_weight = node.Input(kRecurrentWeight),
            .bias = node.Slice(biases, 1, 0, columns),
            .recurrent_bias = node.Slice(biases, 1, columns, columns),
            .steps = layer.steps,
            .hidden = layer.hidden,
            .direction = layer.direction,
            .activations = std::move(activations)};
  for (int i = 0; i < layer.kind.states; ++i) {
    loop.state.push_back(
        node.Has(kInitialState + i)
            ? batch_second(kInitialState + i)
            : zeros({layer.directions, layer.batch, layer.hidden}));
  }
  if (IsRagged(node, layer)) {
    std::vector<Operand> results = RunRagged(node, layer, loop, 0);
    if (layer.directions == 2)
      JoinDirections(node, results, RunRagged(node, layer, loop, 1));
    return results;
  }
  std::vector<Operand> results = layer.kind.loop(node, loop);
  std::ranges::rotate(results, results.end() - 1);
  return results;
}

// Gives the hidden states of all steps as [steps, 1, batch, hidden], and then
// the last state, as [1, batch, hidden].
absl::StatusOr<std::vector<Operand>> Unroll(NodeView& node, const Layer& layer,
                                            int64_t steps, int64_t direction,
                                            bool reverse) {
  const int64_t columns = layer.kind.gates * layer.hidden;
  const auto part = [&](int input, int64_t axis = 0) {
    return node.Slice(node.Input(input), axis, direction, 1);
  };
  const auto matrix = [&](int input, int64_t rows) {
    return node.Transpose(node.Reshape(part(input), {columns, rows}), {1, 0});
  };
  Cell cell{.node = node,
            .hidden = layer.hidden,
            .clip = node.Find<double>("clip"),
            .recurrent_weight = matrix(kRecurrentWeight, layer.hidden)};
  WELDNN_ASSIGN_OR_RETURN(cell.activations,
                          Activations(node, layer, direction));
  if (node.Has(kPeepholes)) cell.peepholes = part(kPeepholes);
  Operand x =
      node.Apply(Op::kMatmul, {node.Input(0), matrix(kWeight, layer.width)});
  if (node.Has(kBias)) {
    x = node.Add(x, cell.Gates(part(kBias), 0, layer.kind.gates));
    cell.recurrent_bias =
        cell.Gates(part(kBias), layer.kind.gates, layer.kind.gates);
  }
  const Dims shape = {layer.batch, layer.hidden};
  State state(layer.kind.states, node.Expand(node.Scalar(0), shape));
  const int64_t time_axis = layer.batch_first ? 1 : 0;
  for (int i = 0; i < layer.kind.states; ++i) {
    if (node.Has(kInitialState + i))
      state[i] = node.Reshape(part(kInitialState + i, time_axis), shape);
  }
  std::vector<Operand> sequence(steps);
  for (int64_t i = 0; i < steps; ++i) {
    const int64_t t = reverse ? steps - 1 - i : i;
    State next = layer.kind.step(
        cell,
        node.Reshape(node.Slice(x, time_axis, t, 1), {layer.batch, columns}),
        state);
    Operand y = next[0];
    if (node.Has(kLengths)) {
      const Operand active =
          node.Less(t, node.InputAs(kLengths, {layer.batch, 1}));
      y = node.Where(active, y, 0);
      for (size_t j = 0; j < next.size(); ++j)
        next[j] = node.Where(active, next[j], state[j]);
    }
    state = std::move(next);
    sequence[t] = node.Reshape(y, {1, 1, layer.batch, layer.hidden});
  }
  std::vector<Operand> results = {node.Concat(sequence, 0)};
  for (Operand last : state) {
    // ONNX is silent on a sequence of no steps, and ONNX Runtime gives zeros.
    if (node.Has(kLengths)) {
      last = node.Where(node.Less(0, node.InputAs(kLengths, {layer.batch, 1})),
                        last, 0);
    }
    results.push_back(node.Reshape(last, {1, layer.batch, layer.hidden}));
  }
  return results;
}

// Gives the same as RunAsLoop.
absl::StatusOr<std::vector<Operand>> RunUnrolled(NodeView& node,
                                                 const Layer& layer) {
  const int64_t steps = node.sizes().Settle(
      layer.steps, "is unrolled, and so needs a fixed number of steps");
  if (steps > kMaxSteps) {
    return Unsupported("unrolling more than ", kMaxSteps, " steps");
  }
  WELDNN_ASSIGN_OR_RETURN(
      std::vector<Operand> results,
      Unroll(node, layer, steps, 0,
             layer.direction == RecurrentDirection::kBackward));
  if (layer.directions == 1) return results;
  WELDNN_ASSIGN_OR_RETURN(const std::vector<Operand> back,
                          Unroll(node, layer, steps, 1, /*reverse=*/true));
  JoinDirections(node, results, back);
  return results;
}

absl::Status CheckShapes(NodeView& node, const Layer& layer) {
  const int64_t count = layer.directions;
  const int64_t columns = layer.kind.gates * layer.hidden;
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
  const NameMap<RecurrentDirection> directions = {
      {"forward", RecurrentDirection::kForward},
      {"reverse", RecurrentDirection::kBackward},
      {"bidirectional", RecurrentDirection::kBoth}};
  const std::string name = node.String("direction", "forward");
  if (!directions.contains(name)) return Unsupported("direction=", name);
  const RecurrentDirection direction = directions.at(name);
  node.Ignore("output_sequence");
  const bool batch_first = node.Flag("layout");
  if (batch_first) std::swap(input[0], input[1]);
  const Layer layer{
      .kind = kind,
      .batch_first = batch_first,
      .direction = direction,
      .directions = direction == RecurrentDirection::kBoth ? 2 : 1,
      .steps = input[0],
      .batch = input[1],
      .width = node.sizes().Settle(input[2], "needs a fixed input size"),
      .hidden = node.sizes().Settle(recurrent[2], "needs a fixed hidden size")};
  WELDNN_RETURN_IF_ERROR(CheckShapes(node, layer));
  WELDNN_ASSIGN_OR_RETURN(const auto activations, LoopActivations(node, layer));
  WELDNN_ASSIGN_OR_RETURN(std::vector<Operand> results,
                          activations.empty()
                              ? RunUnrolled(node, layer)
                              : RunAsLoop(node, layer, activations));
  for (size_t i = 0; batch_first && i < results.size(); ++i) {
    results[i] =
        node.Transpose(results[i], i == 0 ? Ints{2, 0, 1, 3} : Ints{1, 0, 2});
  }
  return OutputList(node, results);
}

Outputs Rnn(NodeView& node) {
  return Recurrent(node, {1, 1, {"Tanh"}, RnnStep, RnnLoop});
}

Outputs Gru(NodeView& node) {
  return Recurrent(node, {3, 1, {"Sigmoid", "Tanh"}, GruStep, GruLoop});
}

Outputs Lstm(NodeView& node) {
  return Recurrent(node,
                   {4, 2, {"Sigmoid", "Tanh", "Tanh"}, LstmStep, LstmLoop});
}

constexpr Converter kConverters[] = {
    {"GRU", 3, 6, Gru},
    {"LSTM", 3, 8, Lstm},
    {"RNN", 3, 6, Rnn},
};

}  // namespace

absl::Span<const Converter> RecurrentConverters() { return kConverters; }

}  // namespace weldnn::onnx
