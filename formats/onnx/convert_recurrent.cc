// RNN, GRU and LSTM, unrolled. WebNN's own have no sequence lengths and no
// clipping, and its output gate peeps at the old cell state, not the new.

#include <optional>
#include <string>
#include <utility>
#include <vector>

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
    return node.Apply(activations[which], {x});
  }

  NodeView& node;
  int64_t hidden;
  std::vector<Op> activations;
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
  return {node.Mul(gate(1, c), node.Apply(cell.activations[2], {c})), c};
}

struct Kind {
  int64_t gates;
  int states;
  std::vector<Op> activations;  // By default.
  State (*step)(const Cell&, Operand, const State&);
};

struct Layer {
  Kind kind;
  bool batch_first;
  int64_t directions;
  int64_t steps;
  int64_t batch;
  int64_t width;
  int64_t hidden;
};

absl::StatusOr<std::vector<Op>> Activations(NodeView& node, const Layer& layer,
                                            int64_t direction) {
  const auto names = node.Find<std::vector<std::string>>("activations");
  if (!names) return layer.kind.activations;
  const int64_t count = std::ssize(layer.kind.activations);
  if (std::ssize(*names) < count * layer.directions) {
    return Invalid("there are ", names->size(), " activations, but ",
                   count * layer.directions, " are needed");
  }
  const NameMap<Op> known = {{"Relu", Op::kRelu},
                             {"Sigmoid", Op::kSigmoid},
                             {"Softplus", Op::kSoftplus},
                             {"Softsign", Op::kSoftsign},
                             {"Tanh", Op::kTanh}};
  std::vector<Op> ops;
  for (int64_t i = 0; i < count; ++i) {
    const std::string& name = (*names)[direction * count + i];
    if (!known.contains(name)) return Unsupported("the activation ", name);
    ops.push_back(known.at(name));
  }
  return ops;
}

// Gives the hidden states of all steps as [steps, 1, batch, hidden], and then
// the last state, as [1, batch, hidden].
absl::StatusOr<std::vector<Operand>> Unroll(NodeView& node, const Layer& layer,
                                            int64_t direction, bool reverse) {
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
  const Shape shape = {layer.batch, layer.hidden};
  State state(layer.kind.states, node.Expand(node.Scalar(0), shape));
  const int64_t time_axis = layer.batch_first ? 1 : 0;
  for (int i = 0; i < layer.kind.states; ++i) {
    if (node.Has(kInitialState + i))
      state[i] = node.Reshape(part(kInitialState + i, time_axis), shape);
  }
  std::vector<Operand> sequence(layer.steps);
  for (int64_t i = 0; i < layer.steps; ++i) {
    const int64_t t = reverse ? layer.steps - 1 - i : i;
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
  for (Operand last : state)
    results.push_back(node.Reshape(last, {1, layer.batch, layer.hidden}));
  return results;
}

absl::Status CheckShapes(NodeView& node, const Layer& layer) {
  const int64_t count = layer.directions;
  const int64_t columns = layer.kind.gates * layer.hidden;
  Shape state = {count, layer.batch, layer.hidden};
  if (layer.batch_first) std::swap(state[0], state[1]);
  int input = kWeight;
  for (const Shape& shape : std::vector<Shape>{{count, columns, layer.width},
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
  if (layer.steps > kMaxSteps)
    return Unsupported("a sequence of more than ", kMaxSteps, " steps");
  return absl::OkStatus();
}

Outputs Recurrent(NodeView& node, const Kind& kind) {
  WELDNN_ASSIGN_OR_RETURN(Shape input, node.ShapeOf(0, 3, 3));
  WELDNN_ASSIGN_OR_RETURN(const Shape recurrent,
                          node.ShapeOf(kRecurrentWeight, 3, 3));
  const std::string direction = node.String("direction", "forward");
  const bool both = direction == "bidirectional";
  if (!both && direction != "forward" && direction != "reverse")
    return Unsupported("direction=", direction);
  const bool batch_first = node.Flag("layout");
  if (batch_first) std::swap(input[0], input[1]);
  const Layer layer{kind,     batch_first, both ? 2 : 1, input[0],
                    input[1], input[2],    recurrent[2]};
  WELDNN_RETURN_IF_ERROR(CheckShapes(node, layer));
  WELDNN_ASSIGN_OR_RETURN(std::vector<Operand> results,
                          Unroll(node, layer, 0, direction == "reverse"));
  if (both) {
    WELDNN_ASSIGN_OR_RETURN(const std::vector<Operand> back,
                            Unroll(node, layer, 1, /*reverse=*/true));
    for (size_t i = 0; i < results.size(); ++i)
      results[i] = node.Concat({results[i], back[i]}, i == 0 ? 1 : 0);
  }
  for (size_t i = 0; batch_first && i < results.size(); ++i) {
    results[i] =
        node.Transpose(results[i], i == 0 ? Ints{2, 0, 1, 3} : Ints{1, 0, 2});
  }
  return OutputList(node, results);
}

Outputs Rnn(NodeView& node) {
  return Recurrent(node, {1, 1, {Op::kTanh}, RnnStep});
}

Outputs Gru(NodeView& node) {
  return Recurrent(node, {3, 1, {Op::kSigmoid, Op::kTanh}, GruStep});
}

Outputs Lstm(NodeView& node) {
  return Recurrent(node,
                   {4, 2, {Op::kSigmoid, Op::kTanh, Op::kTanh}, LstmStep});
}

constexpr Converter kConverters[] = {
    {"GRU", 3, 6, Gru},
    {"LSTM", 3, 8, Lstm},
    {"RNN", 3, 6, Rnn},
};

}  // namespace

absl::Span<const Converter> RecurrentConverters() { return kConverters; }

}  // namespace weldnn::onnx
