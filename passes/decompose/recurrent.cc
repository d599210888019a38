#include "passes/decompose/recurrent.h"

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/functional/function_ref.h"
#include "passes/decompose/elementwise.h"

namespace weldnn::decompose {
namespace {

constexpr int kWeight = 1;
constexpr int kRecurrentWeight = 2;

// Gives a cell one of the node's operands, for its direction and widened.
// The recurrent weight comes transposed, as [hidden, gates·hidden].
using Parameters = absl::FunctionRef<std::optional<Term>(int operand)>;

Term Activation(std::string_view name, Term x, double alpha, double beta) {
  using enum prim::Opcode;
  if (name == "elu") return Elu(x, alpha);
  if (name == "hardSigmoid") return Clamp(Linear(x, alpha, beta), 0, 1);
  if (name == "leakyRelu") return LeakyRelu(x, alpha);
  if (name == "linear") return Linear(x, alpha, beta);
  if (name == "relu") return Relu(x);
  if (name == "scaledTanh") return Apply(kTanh, x * beta) * alpha;
  if (name == "softplus") return Apply(kSoftplus, x);
  if (name == "softsign") return Softsign(x);
  if (name == "thresholdedRelu") return Select(Less(alpha, x), x, x.Scalar(0));
  return Apply(name == "tanh" ? kTanh : kSigmoid, x);
}

// What one step of either cell works with.
class Cell {
 public:
  // `bias` is that operand's number; the recurrent bias comes next.
  Cell(const Call& call, Parameters parameters, int bias)
      : attributes_(call.attributes),
        size_(attributes_.Int("hiddenSize")),
        weight_(parameters(kRecurrentWeight).value()),
        bias_(OrZeros(parameters(bias))),
        recurrent_bias_(OrZeros(parameters(bias + 1))) {}

  // `projected` is the step's input times the weight. Sums are grouped as in
  // the specification, whose tests leave no room for another rounding.
  Term Gru(Term projected, Term h) const {
    if (attributes_.String("layout") == "n")
      return Activate(0, Sum('n', projected, h.MatMul(weight_)));
    const bool reset_after = attributes_.Bool("resetAfter");
    // The new gate is the last in both layouts.
    const Term recurred =
        h.MatMul(weight_.Slice(1, 0, (reset_after ? 3 : 2) * size_));
    const Term z = Activate(0, Sum('z', projected, Gate(recurred, 'z')));
    const Term r = Activate(0, Sum('r', projected, Gate(recurred, 'r')));
    const Term n = Activate(
        1, reset_after
               ? Gate(bias_, 'n') +
                     (Gate(projected, 'n') +
                      r * (Gate(recurrent_bias_, 'n') + Gate(recurred, 'n')))
               : Sum('n', projected, (r * h).MatMul(Gate(weight_, 'n'))));
    return z * h + n * (1 - z);
  }

  // The next hidden state and cell state.
  std::vector<Term> Lstm(Term projected, Term h, Term c,
                         std::optional<Term> peephole) const {
    const Term recurred = h.MatMul(weight_);
    const auto sum = [&](char gate) {
      return Sum(gate, projected, Gate(recurred, gate));
    };
    const auto peeping = [&](char gate, int64_t part, Term at) {
      return Activate(
          0, peephole ? at * Part(*peephole, part) + sum(gate) : sum(gate));
    };
    const Term i = peeping('i', 0, c);
    const Term f =
        attributes_.Bool("coupledGates") ? 1 - i : peeping('f', 2, c);
    const Term next_c = f * c + i * Activate(1, sum('g'));
    const Term o =
        peeping('o', 1, attributes_.Bool("peepAtNewCell") ? next_c : c);
    return {o * Activate(2, next_c), next_c};
  }

 private:
  Term OrZeros(std::optional<Term> bias) const {
    return bias ? *bias : weight_.Scalar(0).Broadcast({weight_.shape()[1]});
  }
  Term Part(Term x, int64_t part) const {
    return x.Slice(x.rank() - 1, part * size_, size_);
  }
  Term Gate(Term x, char gate) const {
    return Part(x,
                static_cast<int64_t>(attributes_.String("layout").find(gate)));
  }
  Term Sum(char gate, Term projected, Term recurred) const {
    return (Gate(projected, gate) + recurred) +
           (Gate(bias_, gate) + Gate(recurrent_bias_, gate));
  }
  // The third is an LSTM's for its cell state, which is not clipped.
  Term Activate(size_t which, Term x) const {
    if (which < 2 && attributes_.Has("clip"))
      x = Clamp(x, -attributes_.Float("clip"), attributes_.Float("clip"));
    const std::string& name = attributes_.Strings("activations")[which];
    if (!attributes_.Has("activationParameters"))
      return Activation(name, x, 1, 1);
    const std::vector<double>& given =
        attributes_.Floats("activationParameters");
    return Activation(name, x, given[2 * which], given[2 * which + 1]);
  }

  const Attributes& attributes_;
  int64_t size_;
  Term weight_;
  Term bias_;
  Term recurrent_bias_;
};

// x[index], without the first axis.
Term Entry(Term x, const Dim& index) {
  return x.Slice(0, index, 1).Reshape({x.shape().begin() + 1, x.shape().end()});
}

// Joins matrices along a new first axis.
Term Stack(std::vector<Term> parts) {
  for (Term& part : parts) {
    part = part.Reshape({1, part.shape()[0], part.shape()[1]});
  }
  return Concat(parts, 0);
}

// The narrow float that `x` is a cast of, if any. Prepare widens it again.
Term Unwidened(Term x) {
  if (!x.node().Is(prim::Opcode::kCast)) return x;
  const Term source = x.Sibling(x.node().operands[0]);
  return IsHalf(source.data_type()) && x.data_type() == DataType::kFloat32
             ? source
             : x;
}

// One direction's operand, as a cell takes it.
Term Prepare(Term operand, int index) {
  const bool is_weight = index == kWeight || index == kRecurrentWeight;
  return is_weight ? operand.Widen().Transpose({1, 0}) : operand.Widen();
}

// The operands of gruCell and lstmCell, which have only one direction.
auto CellParameters(const Call& call) {
  return [&call](int index) -> std::optional<Term> {
    if (!call.operands[index]) return std::nullopt;
    return Prepare(call.stored(index), index);
  };
}

Term Project(const Call& call) {
  return call.operand(0).MatMul(Prepare(call.stored(kWeight), kWeight));
}

// From a step's projected input and the states [states, batch, hidden] to the
// next states.
using Step = absl::FunctionRef<Term(Parameters, Term projected, Term states)>;

// Every value of `states` as `step` runs along `projected`, the first included.
Term Loop(const Call& call, int64_t direction, Term projected, Term states,
          Step step) {
  prim::Builder body;
  body.set_origin(projected.node().origin);
  std::vector<prim::Id> operands;
  const auto pass = [&](Term outer, const Dims& shape) {
    const prim::Input input = {static_cast<int>(operands.size())};
    operands.push_back(outer.id());
    return Term(body, body.Add(input, {}, {outer.data_type(), shape}));
  };
  const auto parameters = [&](int index) -> std::optional<Term> {
    if (!call.operands[index]) return std::nullopt;
    const prim::Node& node = Unwidened(call.stored(index)).node();
    // Constants go inside, where they are folded and packed for their readers.
    if (node.Is<prim::Constant, prim::Splat>()) {
      const Term copy(body, body.Add(node.primitive, {}, node.type));
      return Prepare(Entry(copy, direction), index);
    }
    const Term outer = Prepare(Entry(call.stored(index), direction), index);
    return pass(outer, outer.shape());
  };

  const Dims& sequence = projected.shape();
  const Term previous = pass(states, states.shape());
  const Term entry = pass(projected, {sequence[1], sequence[2]});
  const Term next = step(parameters, entry, previous);

  Dims shape = states.shape();
  shape.insert(shape.begin(), sequence[0] + 1);
  const prim::Loop loop = {.body = std::make_shared<prim::Graph>(
                               std::move(body).Finish({next.id()})),
                           .sequences = 1};
  return states.Sibling(
      states.builder().Add(loop, operands, {states.data_type(), shape}));
}

// The results of gru or lstm: the last value of each state, and maybe all
// their values. `initial` has the operand number of each state.
std::vector<Term> Recur(const Call& call, const std::vector<int>& initial,
                        Step step) {
  const Dims& shape = call.result_shape();  // [directions, batch, hidden]
  const Dims& input = call.stored(0).shape();
  const Dim& steps = input[0];
  const Term x = call.operand(0).Conform({steps, shape[1], input[2]});
  const Term zeros = x.Scalar(0).Broadcast(shape);

  std::vector<std::vector<Term>> lasts(initial.size());
  std::vector<std::vector<Term>> sequences(initial.size());
  for (int64_t direction = 0; direction < shape[0].number(); ++direction) {
    const bool backward =
        direction == 1 || call.attributes.String("direction") == "backward";
    const auto in_order = [&](Term t) { return backward ? t.Reverse(0) : t; };
    const Term projected = in_order(x).MatMul(
        Prepare(Entry(call.stored(kWeight), direction), kWeight));
    std::vector<Term> states;
    states.reserve(initial.size());
    for (const int index : initial) {
      states.push_back(call.option(index).value_or(zeros).Conform(shape).Slice(
          0, direction, 1));
    }
    const Term history =
        Loop(call, direction, projected, Concat(states, 0), step);
    for (int state = 0; state < std::ssize(initial); ++state) {
      lasts[state].push_back(Entry(history.Slice(1, state, 1), steps));
      sequences[state].push_back(
          in_order(history.Slice(0, 1, steps).Slice(1, state, 1)));
    }
  }

  std::vector<Term> results;
  results.reserve(call.results.size());
  for (const std::vector<Term>& last : lasts)
    results.push_back(Concat(last, 0));
  if (call.attributes.Bool("returnSequence"))
    results.push_back(Concat(sequences.front(), 1));
  if (call.attributes.Bool("returnCellSequence"))
    results.push_back(Concat(sequences.back(), 1));
  return results;
}

}  // namespace

Term GruCell(const Call& call) {
  enum : uint8_t { kHidden = 3, kBias };
  return Cell(call, CellParameters(call), kBias)
      .Gru(Project(call), call.operand(kHidden));
}

std::vector<Term> LstmCell(const Call& call) {
  enum : uint8_t { kHidden = 3, kCell, kBias, kRecurrentBias, kPeephole };
  return Cell(call, CellParameters(call), kBias)
      .Lstm(Project(call), call.operand(kHidden), call.operand(kCell),
            call.option(kPeephole));
}

std::vector<Term> Gru(const Call& call) {
  enum : uint8_t { kBias = 3, kRecurrentBias, kHidden };
  return Recur(call, {kHidden},
               [&](Parameters parameters, Term projected, Term states) {
                 const Cell cell(call, parameters, kBias);
                 return Stack({cell.Gru(projected, Entry(states, 0))});
               });
}

std::vector<Term> Lstm(const Call& call) {
  enum : uint8_t { kBias = 3, kRecurrentBias, kPeephole, kHidden, kCell };
  return Recur(
      call, {kHidden, kCell},
      [&](Parameters parameters, Term projected, Term states) {
        const Cell cell(call, parameters, kBias);
        return Stack(cell.Lstm(projected, Entry(states, 0), Entry(states, 1),
                               parameters(kPeephole)));
      });
}

}  // namespace weldnn::decompose
