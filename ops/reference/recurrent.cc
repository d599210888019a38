#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ops/reference/elements.h"
#include "ops/reference/families.h"

namespace weldnn::reference {
namespace {

using Vector = std::vector<double>;

constexpr std::pair<std::string_view, Op> kRealActivations[] = {
    {"elu", Op::kElu},
    {"hardSigmoid", Op::kHardSigmoid},
    {"leakyRelu", Op::kLeakyRelu},
    {"linear", Op::kLinear},
    {"sigmoid", Op::kSigmoid},
    {"softplus", Op::kSoftplus},
    {"softsign", Op::kSoftsign},
    {"tanh", Op::kTanh}};

// The operands of all four operators. Those that are absent are empty.
struct Operands {
  Vector input, weight, recurrent_weight;
  Vector bias, recurrent_bias, peephole;
  Vector hidden, cell;
};

std::vector<Vector Operands::*> OperandOrder(Op op) {
  using O = Operands;
  switch (op) {
    case Op::kGru:
      return {&O::bias, &O::recurrent_bias, &O::hidden};
    case Op::kGruCell:
      return {&O::hidden, &O::bias, &O::recurrent_bias};
    case Op::kLstm:
      return {&O::bias, &O::recurrent_bias, &O::peephole, &O::hidden, &O::cell};
    default:
      return {&O::hidden, &O::cell, &O::bias, &O::recurrent_bias, &O::peephole};
  }
}

Operands ReadOperands(const Call& call) {
  Operands operands = {ToDoubles(call.operand(0)), ToDoubles(call.operand(1)),
                       ToDoubles(call.operand(2))};
  size_t index = 3;
  for (const auto member : OperandOrder(call.op)) {
    const Tensor* operand = call.operands[index++];
    if (operand != nullptr) operands.*member = ToDoubles(*operand);
  }
  return operands;
}

// Row `row` of a matrix with `size` columns; zeros if the matrix is absent.
Vector Row(const Vector& matrix, int64_t row, int64_t size) {
  if (matrix.empty()) return Vector(size);
  return {matrix.begin() + row * size, matrix.begin() + (row + 1) * size};
}

void SetRow(Tensor& matrix, int64_t row, const Vector& values) {
  const int64_t size = std::ssize(values);
  for (int64_t i = 0; i < size; ++i) matrix.Set(row * size + i, values[i]);
}

// One direction's cell, for one sample of the batch.
class Cell {
 public:
  Cell(const Attributes& options, const Operands& operands, int64_t direction)
      : options_(options),
        operands_(operands),
        direction_(direction),
        size_(options.Int("hiddenSize")) {}

  void StepGru(const Vector& x, Vector& h) const {
    if (options_.String("layout") == "n") {
      h = Gate('n', 0, x, h, Vector(size_));
      return;
    }
    const Vector z = Gate('z', 0, x, h, Vector(size_));
    const Vector r = Gate('r', 0, x, h, Vector(size_));
    const bool reset_after = options_.Bool("resetAfter");
    const Vector from_input = FromInput('n', x);
    const Vector from_hidden = reset_after ? Times(r, FromHidden('n', h))
                                           : FromHidden('n', Times(r, h));
    for (int64_t j = 0; j < size_; ++j) {
      const double n = Activate(1, Clip(from_input[j] + from_hidden[j]));
      h[j] = z[j] * h[j] + (1 - z[j]) * n;
    }
  }

  void StepLstm(const Vector& x, Vector& h, Vector& c) const {
    const auto peep = [&](int64_t part) {
      if (operands_.peephole.empty()) return Vector(size_);
      return Times(c, Row(operands_.peephole, 3 * direction_ + part, size_));
    };
    const Vector i = Gate('i', 0, x, h, peep(0));
    const Vector old_peep = peep(1);
    const Vector f = Gate('f', 0, x, h, peep(2));
    const Vector g = Gate('g', 1, x, h, Vector(size_));
    const bool coupled = options_.Bool("coupledGates");
    for (int64_t j = 0; j < size_; ++j)
      c[j] = (coupled ? 1 - i[j] : f[j]) * c[j] + i[j] * g[j];
    const Vector o =
        Gate('o', 0, x, h, options_.Bool("peepAtNewCell") ? peep(1) : old_peep);
    for (int64_t j = 0; j < size_; ++j) h[j] = o[j] * Activate(2, c[j]);
  }

 private:
  static Vector Times(Vector a, const Vector& b) {
    for (size_t j = 0; j < a.size(); ++j) a[j] *= b[j];
    return a;
  }

  // weight·x + bias, for one gate.
  Vector Affine(char gate, const Vector& weight, const Vector& bias,
                const Vector& x) const {
    const std::string& layout = options_.String("layout");
    const int64_t block = direction_ * std::ssize(layout) +
                          static_cast<int64_t>(layout.find(gate));
    Vector sums = Row(bias, block, size_);
    for (int64_t j = 0; j < size_; ++j) {
      const double* row = &weight[(block * size_ + j) * x.size()];
      sums[j] = std::inner_product(x.begin(), x.end(), row, sums[j]);
    }
    return sums;
  }
  Vector FromInput(char gate, const Vector& x) const {
    return Affine(gate, operands_.weight, operands_.bias, x);
  }
  Vector FromHidden(char gate, const Vector& h) const {
    return Affine(gate, operands_.recurrent_weight, operands_.recurrent_bias,
                  h);
  }

  Vector Gate(char gate, int activation, const Vector& x, const Vector& h,
              Vector sums) const {
    const Vector from_input = FromInput(gate, x);
    const Vector from_hidden = FromHidden(gate, h);
    for (int64_t j = 0; j < size_; ++j) {
      sums[j] =
          Activate(activation, Clip(sums[j] + from_input[j] + from_hidden[j]));
    }
    return sums;
  }

  double Clip(double x) const {
    if (!options_.Has("clip")) return x;
    return std::clamp(x, -options_.Float("clip"), options_.Float("clip"));
  }

  double Activate(size_t activation, double x) const {
    const std::string& name = options_.Strings("activations")[activation];
    const auto parameter = [&](size_t i) {
      return options_.Has("activationParameters")
                 ? options_.Floats("activationParameters")[2 * activation + i]
                 : 1;
    };
    const double alpha = parameter(0);
    const double beta = parameter(1);
    if (name == "relu") return x < 0 ? 0 : x;
    if (name == "scaledTanh") return alpha * std::tanh(beta * x);
    if (name == "thresholdedRelu") return x > alpha ? x : 0;
    const auto* op = std::ranges::find(kRealActivations, name,
                                       &std::pair<std::string_view, Op>::first);
    return RealResult(op->second, x, alpha, beta);
  }

  const Attributes& options_;
  const Operands& operands_;
  int64_t direction_;
  int64_t size_;
};

}  // namespace

// A cell operator is a sequence of one step in one direction.
void Recur(const Call& call) {
  const bool is_lstm = call.op == Op::kLstm || call.op == Op::kLstmCell;
  const bool is_sequence = call.op == Op::kGru || call.op == Op::kLstm;
  const Attributes& options = call.attributes;
  const Operands operands = ReadOperands(call);
  const Shape& input = call.operand(0).type.shape;
  const int64_t steps = is_sequence ? input[0] : 1;
  const int64_t directions = is_sequence ? call.result().type.shape[0] : 1;
  const int64_t batch = input[input.size() - 2];
  const int64_t size = options.Int("hiddenSize");
  const bool all_backward =
      is_sequence && options.String("direction") == "backward";

  ForEachIndex({directions, batch}, [&](const Index& index) {
    const int64_t direction = index[0];
    const int64_t sample = index[1];
    const int64_t row = direction * batch + sample;
    const Cell cell(options, operands, direction);
    Vector h = Row(operands.hidden, row, size);
    Vector c = Row(operands.cell, row, size);
    for (int64_t step = 0; step < steps; ++step) {
      const int64_t t =
          all_backward || direction == 1 ? steps - 1 - step : step;
      const Vector x = Row(operands.input, t * batch + sample, input.back());
      if (is_lstm) {
        cell.StepLstm(x, h, c);
      } else {
        cell.StepGru(x, h);
      }
      const int64_t place = t * directions * batch + row;
      if (options.Bool("returnSequence"))
        SetRow(call.results[is_lstm ? 2 : 1], place, h);
      if (options.Bool("returnCellSequence"))
        SetRow(call.results.back(), place, c);
    }
    SetRow(call.results[0], row, h);
    if (is_lstm) SetRow(call.results[1], row, c);
  });
}

}  // namespace weldnn::reference
