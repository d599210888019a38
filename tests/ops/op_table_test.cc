#include "ops/op_table.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>
#include <iterator>

#include "ops/docs/page.h"

namespace weldnn {
namespace {

TEST(OpTable, HasOneRowForEachOperator) {
  ASSERT_EQ(OpTable().size(), 95 + 9);
  EXPECT_EQ(std::ranges::count(OpTable(), true, &OpInfo::is_extension), 9);
  for (size_t i = 0; i < OpTable().size(); ++i) {
    const auto op = static_cast<Op>(i);
    EXPECT_EQ(InfoOf(op).op, op);
    EXPECT_EQ(ParseOp(Name(op)).value(), op);
    // Op is alphabetical up to range, so a row with another's name shows here.
    if (i > 0 && op != Op::kRange) EXPECT_LT(OpTable()[i - 1].name, Name(op));
  }
}

TEST(OpTable, TypesComeFromEarlierRequiredOperands) {
  for (const OpInfo& info : OpTable()) {
    if (info.op == Op::kRange) continue;
    EXPECT_NE(info.operands[0].passing, Passing::kOption) << info.name;
    for (size_t i = 0; i < info.operands.size(); ++i) {
      const TensorInfo& operand = info.operands[i];
      if (operand.same_type_as.empty()) continue;
      const size_t source = info.FindOperand(operand.same_type_as).value_or(i);
      ASSERT_LT(source, i) << info.name;
      EXPECT_EQ(info.operands[source].passing, Passing::kPositional);
      EXPECT_EQ(operand.types, info.operands[source].types);
    }
  }
}

TEST(OpTable, SaysWhatLeavingOutEachOptionMeans) {
  for (const OpInfo& info : OpTable()) {
    for (const AttributeInfo& attribute : info.attributes) {
      EXPECT_EQ(attribute.passing == Passing::kOption,
                attribute.default_value || !attribute.when_absent.empty())
          << info.name << " " << attribute.name;
    }
  }
}

TEST(OpTable, GivesSupportLimits) {
  const OpInfo& conv = InfoOf(Op::kConv2d);
  const TypeSet floats = {DataType::kFloat32, DataType::kFloat16,
                          DataType::kBFloat16, DataType::kInt16};
  EXPECT_EQ(conv.operands[2].name, "bias");
  EXPECT_EQ(conv.operands[2].types, floats);
  EXPECT_EQ(conv.operands[2].ranks.max, 1);
  EXPECT_EQ(conv.result.types, floats);
  EXPECT_EQ(conv.result.ranks.min, 4);
}

TEST(OpTable, OnlyQuantizationTakesFourBits) {
  for (const OpInfo& info : OpTable()) {
    TypeSet types = info.result.types;
    for (const TensorInfo& operand : info.operands)
      types = types | operand.types;
    EXPECT_EQ(
        types.contains(DataType::kInt4) || types.contains(DataType::kUint4),
        info.op == Op::kQuantizeLinear || info.op == Op::kDequantizeLinear)
        << info.name;
  }
}

TEST(OpTable, SuggestsTheNearestName) {
  EXPECT_EQ(ParseOp("MaxPool").status().message(),
            R"(unknown operator "MaxPool"; did you mean "maxPool2d"?)");
  EXPECT_EQ(ParseOp("fft\n").status().message(), R"(unknown operator "fft\n")");
}

TEST(OpTable, TheManualIsCurrent) {
  std::ifstream file("docs/operators.md");
  const std::string page(std::istreambuf_iterator<char>(file), {});
  EXPECT_TRUE(page == OperatorsPage())
      << "run: tools/bazel run //ops/docs > docs/operators.md";
}

}  // namespace
}  // namespace weldnn
