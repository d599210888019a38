// Shapes of gru, gruCell, lstm and lstmCell.

#include <utility>

#include "ops/shapes/inference.h"

namespace weldnn {

absl::StatusOr<Shapes> InferRecurrent(Call& call) {
  const Attributes& attributes = call.attributes();
  const Op op = call.info().op;
  const bool is_lstm = op == Op::kLstm || op == Op::kLstmCell;
  const bool is_cell = op == Op::kGruCell || op == Op::kLstmCell;
  const Dims& input = call.input();
  const int64_t hidden = attributes.Int("hiddenSize");
  const int64_t gates = std::ssize(attributes.String("layout"));
  // WebNN leaves room for both biases in one tensor.
  const int64_t most = kMaxDimension / (2 * gates);
  if (hidden < 1 || hidden > most) {
    return Invalid("hiddenSize is ", hidden, ", but must be from 1 to ", most);
  }
  if (!is_cell && !call.Agree(attributes.Size("steps"), input[0],
                              "an input with as many steps as it takes")) {
    return Invalid("steps is ", attributes.Size("steps"), ", but ", call.Show(),
                   " needs ", input[0]);
  }

  if (attributes.Has("clip") && !(attributes.Float("clip") >= 0))
    return Invalid("clip is ", attributes.Float("clip"),
                   ", but must be at least 0");
  if (attributes.Has("activationParameters") &&
      attributes.Floats("activationParameters").size() !=
          2 * attributes.Strings("activations").size())
    return Invalid("activationParameters must have two for each activation");

  // A whole network has a cell's tensors for each of its directions.
  const bool both = !is_cell && attributes.String("direction") == "both";
  const auto directed = [&](Dims shape) {
    if (!is_cell) shape.insert(shape.begin(), both ? 2 : 1);
    return shape;
  };
  const Dims state = directed({input[input.size() - 2], hidden});
  const std::pair<std::string_view, Dims> expected[] = {
      {"weight", directed({gates * hidden, input.back()})},
      {"recurrentWeight", directed({gates * hidden, hidden})},
      {"bias", directed({gates * hidden})},
      {"recurrentBias", directed({gates * hidden})},
      {"peepholeWeight", directed({3 * hidden})},
      {"hiddenState", state},
      {"cellState", state},
      {"initialHiddenState", state},
      {"initialCellState", state},
  };
  const std::string reason =
      absl::StrCat(call.Show(), " with hiddenSize=", hidden,
                   both ? " in both directions" : "");
  for (const auto& [operand, shape] : expected) {
    WELDNN_RETURN_IF_ERROR(call.ExpectShape(operand, shape, reason));
  }

  Shapes shapes(is_lstm ? 2 : 1, state);
  for (const char* sequence : {"returnSequence", "returnCellSequence"}) {
    if (attributes.Bool(sequence))
      shapes.push_back({input[0], state[0], state[1], state[2]});
  }
  return shapes;
}

}  // namespace weldnn
