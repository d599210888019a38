#include "tests/differential/network.h"

#include "absl/strings/str_cat.h"

namespace weldnn::test {

Tensor Network::Fill(const TensorType& type, test::Range range) {
  Tensor tensor = Tensor::Zeros(type).value();
  for (int64_t i = 0; i < type.element_count(); ++i)
    tensor.Set(i, range.low + (range.high - range.low) * random_() * 0x1p-32);
  return tensor;
}

std::vector<Tensor> Network::InputsAt(const Sizes& sizes) {
  std::vector<Tensor> inputs = inputs_;
  for (const auto& [index, type, range] : open_inputs_)
    inputs[index] = Fill(type.At(sizes).value(), range);
  return inputs;
}

Operand Network::In(const Dims& shape, DataType type, test::Range range) {
  if (shape.is_fixed()) return In(Fill({type, shape.numbers()}, range));
  open_inputs_.push_back({inputs_.size(), {type, shape}, range});
  inputs_.emplace_back();
  return Input(absl::StrCat("x", inputs_.size() - 1), type, shape);
}

Operand Network::In(const Tensor& values) {
  inputs_.push_back(values);
  return Input(absl::StrCat("x", inputs_.size() - 1), values.type);
}

Operand Network::Weights(const Shape& shape, DataType type, test::Range range) {
  return Constant(Fill({type, shape}, range));
}

Operand Network::Norm(Operand x, int64_t axis) {
  const auto channels = [&](test::Range range) {
    return Weights({ShapeOf(x)[axis]}, TypeOf(x).data_type, range);
  };
  const Operand mean = channels({});
  const Operand variance = channels({0.5, 2});
  return BatchNormalization(
      x, mean, variance,
      {.scale = channels({}), .bias = channels({}), .axis = axis});
}

int64_t Network::Draw(int64_t low, int64_t high) {
  return low + static_cast<int64_t>(random_() % (high - low + 1));
}

Graph Network::Finish(const std::vector<Operand>& outputs) const {
  NamedOperands named;
  for (const Operand& output : outputs)
    named.emplace_back(absl::StrCat("y", named.size()), output);
  return Build(named).value();
}

}  // namespace weldnn::test
