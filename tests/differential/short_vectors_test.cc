// Tensors of about one vector, where LLVM pads and splits in its rarest ways.

#include "base/element.h"
#include "ops/op_table.h"
#include "tests/differential/seeds.h"

namespace weldnn::test {
namespace {

// Coprime with the number of variants, so that rounds try all pairs of them.
constexpr int64_t kLongest = 19;

// Operands of one shape, and of `type` where they can be. Gives nothing if the
// operator needs more than that and an axis.
std::vector<Operand> ApplyAlike(Network& net, const OpInfo& info, DataType type,
                                const Shape& shape) {
  Attributes attributes;
  const int64_t last = std::ssize(shape) - 1;
  if (info.FindAttribute("axis") != nullptr) attributes = {{"axis", last}};
  if (info.FindAttribute("axes") != nullptr)
    attributes = {{"axes", std::vector{last}}};
  const auto apply = [&](Network& to) {
    std::vector<std::optional<Operand>> operands;
    for (const TensorInfo& operand : info.operands) {
      if (operand.passing == Passing::kOption) break;
      const DataType given =
          operand.name == "condition" ? DataType::kUint8 : type;
      operands.emplace_back(
          to.In(shape, given, IsFloat(type) ? Range{0.5, 2} : Range{-20, 100}));
    }
    return to.Apply(info.op, operands, attributes);
  };
  Network trial;
  apply(trial);
  return trial.status().ok() ? apply(net) : std::vector<Operand>{};
}

TEST(Differential, ShortVectors) {
  for (const DataType type : kAllDataTypes) {
    if (BitWidth(type) < 8) continue;
    const int64_t seed = Round() + static_cast<int>(type);
    Network net(seed);
    std::vector<Operand> outputs;
    int64_t turn = seed;
    const auto length = [&] { return 1 + turn++ % kLongest; };
    for (const OpInfo& info : OpTable()) {
      for (Shape shape : {Shape{}, Shape{6}}) {
        shape.push_back(length());
        for (const Operand y : ApplyAlike(net, info, type, shape))
          outputs.push_back(y);
      }
    }
    for (const DataType to : kAllDataTypes) {
      if (BitWidth(to) >= 8)
        outputs.push_back(net.Cast(net.In({length()}, type, {-200, 200}), to));
    }
    EXPECT_GT(outputs.size(), 40);
    net.Check(outputs);
  }
}

}  // namespace
}  // namespace weldnn::test
