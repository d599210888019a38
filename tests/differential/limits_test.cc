// Every operator that has operands compiles and runs with every type and at
// both ends of the ranks that its support limits advertise.

#include <algorithm>
#include <map>

#include "base/element.h"
#include "ops/op_table.h"
#include "tests/differential/seeds.h"

namespace weldnn::test {
namespace {

struct Example {
  std::vector<Shape> shapes;  // Operands beyond these have the last one.
  Attributes attributes;
};

Example ExampleOf(Op op, int64_t rank) {
  Shape shape(rank, 1);
  if (rank > 0) shape.back() = 3;
  if (rank > 1) shape.front() = 3;
  const std::vector<int64_t> zeros(rank, 0);
  const std::vector<int64_t> ones(rank, 1);
  const int64_t zero = 0;
  const int64_t two = 2;
  Shape square = shape;
  if (rank > 1) square[rank - 2] = 3;
  switch (op) {
    case Op::kArgMax:
    case Op::kArgMin:
    case Op::kConcat:
    case Op::kCumulativeSum:
    case Op::kSoftmax:
      return {{shape}, {{"axis", zero}}};
    case Op::kBatchNormalization:
      return {{shape, {3}}, {{"axis", zero}}};
    case Op::kBatchNormalizationTraining:
    case Op::kBatchNormalizationBackward:
      return {{shape, shape, {3}}, {{"axis", zero}}};
    case Op::kGroupNormalization:
    case Op::kGroupNormalizationTraining:
    case Op::kGroupNormalizationBackward:
      return {{shape, shape, {3, 1}},
              {{"groups", int64_t{1}}, {"axis", rank - 1}}};
    case Op::kLocalResponseNormalization:
    case Op::kLocalResponseNormalizationBackward:
      return {{shape}, {{"size", two}, {"alpha", two}, {"axis", rank - 1}}};
    case Op::kCast:
      return {{shape}, {{"dataType", std::string("int8")}}};
    case Op::kConv2d:
    case Op::kConvTranspose2d:
      return {{{1, 2, 4, 4}, {2, 2, 2, 2}}};
    case Op::kExpand:
    case Op::kReshape:
      return {{shape}, {{"newShape", shape}}};
    case Op::kGather:
      return {{shape, {2}}};
    case Op::kGatherND:
      return {{shape, {1}}};
    case Op::kScatterND:
      return {{shape, {3, 1}, shape}};
    case Op::kGru:
      return {{{2, 1, 3}, {1, 6, 3}, {1, 6, 2}},
              {{"steps", two}, {"hiddenSize", two}}};
    case Op::kLstm:
      return {{{2, 1, 3}, {1, 8, 3}, {1, 8, 2}},
              {{"steps", two}, {"hiddenSize", two}}};
    case Op::kGruCell:
      return {{{1, 3}, {6, 3}, {6, 2}, {1, 2}}, {{"hiddenSize", two}}};
    case Op::kLstmCell:
      return {{{1, 3}, {8, 3}, {8, 2}, {1, 2}}, {{"hiddenSize", two}}};
    case Op::kMatmul:
      return {{square}};
    case Op::kPad:
      return {{shape}, {{"beginningPadding", ones}, {"endingPadding", zeros}}};
    case Op::kResample2d:
      return {{shape}, {{"scales", std::vector<double>{2, 2}}}};
    case Op::kSlice:
      return {{shape}, {{"starts", zeros}, {"sizes", ones}}};
    case Op::kSplit:
      return {{shape}, {{"splits", std::vector<int64_t>{1, 2}}}};
    case Op::kTile:
      return {{shape}, {{"repetitions", shape}}};
    default:
      return {{shape}};
  }
}

// The operand `varied` gets `type`, and the others the first type that they
// take.
std::vector<Operand> Add(Network& net, const OpInfo& info, size_t varied,
                         DataType type, int64_t rank) {
  const Example example = ExampleOf(info.op, rank);
  std::map<std::string_view, DataType> types;
  std::vector<std::optional<Operand>> operands;
  for (size_t i = 0;
       i < info.operands.size() && info.operands[i].passing != Passing::kOption;
       ++i) {
    const TensorInfo& operand = info.operands[i];
    DataType own =
        i == varied ? type : *std::ranges::find_if(kDataTypes, [&](DataType t) {
          return operand.types.contains(t);
        });
    if (!operand.same_type_as.empty()) own = types.at(operand.same_type_as);
    types[operand.name] = own;
    operands.emplace_back(
        net.In(example.shapes[std::min(i, example.shapes.size() - 1)], own,
               {0.25, 1.25}));
  }
  return net.Apply(info.op, operands, example.attributes);
}

class Limits : public testing::TestWithParam<Op> {};

TEST_P(Limits, AreAllReal) {
  const OpInfo& info = InfoOf(GetParam());
  Network net(static_cast<int>(info.op));
  std::vector<Operand> outputs;
  int count = 0;
  const RankRange ranks = info.operands[0].ranks;
  for (size_t i = 0; i < info.operands.size(); ++i) {
    if (!info.operands[i].same_type_as.empty()) continue;
    for (DataType type : kAllDataTypes) {
      if (!info.operands[i].types.contains(type)) continue;
      for (Operand result :
           Add(net, info, i, type, count++ % 2 == 0 ? ranks.max : ranks.min))
        outputs.push_back(result);
    }
  }
  if (count == 1)
    outputs.push_back(Add(net, info, -1, DataType::kFloat32, ranks.min)[0]);
  net.Check(outputs);
}

std::vector<Op> AllOperators() {
  std::vector<Op> ops;
  for (const OpInfo& info : OpTable()) {
    if (!info.operands.empty()) ops.push_back(info.op);
  }
  return ops;
}

INSTANTIATE_TEST_SUITE_P(Operators, Limits, testing::ValuesIn(AllOperators()),
                         [](const auto& test) {
                           return std::string(Name(test.param));
                         });

}  // namespace
}  // namespace weldnn::test
