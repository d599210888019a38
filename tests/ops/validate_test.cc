#include "ops/validate.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include "ops/op_table.h"

namespace weldnn {
namespace {

using enum DataType;
using Ints = std::vector<int64_t>;
using Floats = std::vector<double>;

TensorType F(Shape shape) { return {kFloat32, std::move(shape)}; }
TensorType I(Shape shape) { return {kInt32, std::move(shape)}; }

absl::StatusOr<std::vector<TensorType>> ValidateTypes(
    Op op, const std::vector<TensorType>& types, Attributes& attributes) {
  std::vector<const TensorType*> operands;
  operands.reserve(types.size());
  for (const TensorType& type : types) operands.push_back(&type);
  return Validate(op, operands, attributes);
}

// The first result's type, or the error.
std::string Outcome(Op op, const std::vector<TensorType>& types,
                    Attributes attributes = {}) {
  const auto results = ValidateTypes(op, types, attributes);
  return results.ok() ? ToString(results->front())
                      : std::string(results.status().message());
}

std::string Completed(const std::string& name, Op op,
                      const std::vector<TensorType>& types,
                      Attributes attributes = {}) {
  const absl::Status status = ValidateTypes(op, types, attributes).status();
  return status.ok() ? ToString(attributes.entries().at(name))
                     : status.ToString();
}

TEST(Validate, ChecksOperandsAgainstTheTable) {
  EXPECT_EQ(Outcome(Op::kAdd, {F({2})}), "b is missing");
  EXPECT_EQ(Outcome(Op::kExp, {F({2}), F({2})}),
            "got 2 operands, but takes at most 1");
  EXPECT_EQ(Outcome(Op::kExp, {I({2})}),
            "input is int32[2], but its data type must be float32 or float16");
  EXPECT_EQ(Outcome(Op::kAdd, {F({2}), I({2})}),
            "b is int32[2], but must have the data type of a, float32");
  EXPECT_EQ(Outcome(Op::kMaxPool2d, {F({2})}),
            "input is float32[2], but its rank must be 4");
  EXPECT_EQ(Outcome(Op::kConcat, {F({2}), I({2})}, {{"axis", 0}}),
            "inputs[1] is int32[2], but must have the data type of inputs[0], "
            "float32");
  EXPECT_EQ(Outcome(Op::kConcat, {}, {{"axis", 0}}),
            "inputs counts 0 tensors, but must count from 1 to 8192");
}

TEST(Validate, ChecksAttributesAgainstTheTable) {
  const TensorType image = F({1, 1, 4, 4});
  EXPECT_EQ(Outcome(Op::kSoftmax, {image}), "axis is missing");
  EXPECT_EQ(Outcome(Op::kSoftmax, {image}, {{"axis", -1}}),
            "axis is -1, but must be an integer from 0 to 4294967295");
  EXPECT_EQ(Outcome(Op::kElu, {image}, {{"alpha", INFINITY}}),
            "alpha is inf, but must be a finite number");
  EXPECT_EQ(Outcome(Op::kMaxPool2d, {image}, {{"layout", "chwn"}}),
            R"(layout is "chwn", but must be nchw or nhwc)");
  EXPECT_EQ(Outcome(Op::kMaxPool2d, {image}, {{"padding", Ints{1, 1}}}),
            "padding is [1,1], but its length must be 4");
  EXPECT_EQ(Outcome(Op::kMaxPool2d, {image}, {{"stride", Ints{1, 1}}}),
            R"(unknown attribute "stride"; did you mean "strides"?)");
  EXPECT_EQ(
      Outcome(Op::kCast, {image}, {{"dataType", "int4"}}),
      R"(dataType is "int4", but must be float32, float16, int32, uint32, int64, uint64, int8 or uint8)");
}

TEST(Validate, CompletesDefaultsThatDependOnShapes) {
  const TensorType x = F({2, 3, 4, 6});
  EXPECT_EQ(Completed("axes", Op::kReduceSum, {x}), "[0,1,2,3]");
  EXPECT_EQ(Completed("axes", Op::kReduceSum, {x}, {{"axes", Ints{}}}), "[]");
  EXPECT_EQ(Completed("axes", Op::kReverse, {x}), "[0,1,2,3]");
  EXPECT_EQ(Completed("axes", Op::kLayerNormalization, {x}), "[1,2,3]");
  EXPECT_EQ(Completed("axes", Op::kLayerNormalization, {F({})}), "[]");
  EXPECT_EQ(Completed("permutation", Op::kTranspose, {x}), "[3,2,1,0]");
  EXPECT_EQ(
      Completed("windowDimensions", Op::kL2Pool2d, {x}, {{"layout", "nhwc"}}),
      "[3,4]");
  EXPECT_EQ(Completed("strides", Op::kSlice, {F({4})},
                      {{"starts", Ints{1}}, {"sizes", Ints{2}}}),
            "[1]");
  EXPECT_EQ(Completed("splits", Op::kSplit, {x}, {{"splits", 3}, {"axis", 3}}),
            "[2,2,2]");
}

TEST(Validate, MakesOverriddenOptionsAgreeWithSizes) {
  const TensorType x = F({1, 1, 5, 5});
  EXPECT_EQ(Completed("outputShapeRounding", Op::kMaxPool2d, {x},
                      {{"windowDimensions", Ints{2, 2}},
                       {"strides", Ints{2, 2}},
                       {"outputSizes", Ints{3, 3}}}),
            R"("ceil")");
  EXPECT_EQ(
      Completed("outputPadding", Op::kConvTranspose2d, {x, F({1, 1, 3, 3})},
                {{"strides", Ints{2, 2}}, {"outputSizes", Ints{11, 12}}}),
      "[0,1]");
  EXPECT_EQ(Completed("scales", Op::kResample2d, {x},
                      {{"scales", Floats{9, 9}}, {"sizes", Ints{10, 20}}}),
            "[2,4]");
}

TEST(Validate, CastsNumbersToTheInputsType) {
  const TensorType half = {kFloat16, {2, 2}};
  // 1e-5 is 167.8 of float16's smallest steps.
  EXPECT_EQ(Completed("epsilon", Op::kLayerNormalization, {half}),
            Number(168 * 0x1p-24).ToString());
  EXPECT_EQ(Completed("epsilon", Op::kLayerNormalization, {half},
                      {{"epsilon", 1e-12}}),
            "0");
  EXPECT_EQ(Completed("alpha", Op::kLeakyRelu, {F({2})}),
            Number(0.01F).ToString());
  const auto pad_value = [](Number value) {
    return Completed("value", Op::kPad, {{kInt8, {2}}},
                     {{"beginningPadding", Ints{1}},
                      {"endingPadding", Ints{1}},
                      {"value", value}});
  };
  EXPECT_EQ(pad_value(300), "127");
  EXPECT_EQ(pad_value(2.5), "2");
  EXPECT_EQ(pad_value(NAN), "0");
}

TEST(Validate, ClampAlwaysHasBothBounds) {
  EXPECT_EQ(Completed("minValue", Op::kClamp, {F({2})}), "-inf");
  EXPECT_EQ(Completed("maxValue", Op::kClamp, {F({2})}, {{"maxValue", NAN}}),
            "inf");
  EXPECT_EQ(
      Completed("minValue", Op::kClamp, {{kInt8, {2}}}, {{"minValue", NAN}}),
      "-128");
  EXPECT_EQ(Completed("maxValue", Op::kClamp, {{kUint64, {2}}}),
            "18446744073709551615");
  EXPECT_EQ(Outcome(Op::kClamp, {{kInt64, {2}}},
                    {{"minValue", INT64_MAX}, {"maxValue", INT64_MAX - 1}}),
            "minValue is 9223372036854775807, but must not exceed maxValue, "
            "9223372036854775806");
}

TEST(Validate, InfersTheOperatorsThatWebnnsTestsLeaveOut) {
  EXPECT_EQ(Outcome(Op::kIsNaN, {F({2, 3})}), "uint8[2,3]");
  EXPECT_EQ(Outcome(Op::kIsInfinite, {I({2})}),
            "a is int32[2], but its data type must be float32 or float16");
  EXPECT_EQ(Outcome(Op::kRoundEven, {{kFloat16, {}}}), "float16[]");
  EXPECT_EQ(Outcome(Op::kLogicalNot, {F({2})}),
            "a is float32[2], but its data type must be uint8");
  EXPECT_EQ(Outcome(Op::kCast, {F({2})}, {{"dataType", "uint64"}}),
            "uint64[2]");
  EXPECT_EQ(Outcome(Op::kGather, {F({5}), I({})}), "float32[]");
}

TEST(Validate, RefusesResultsBeyondTheLimits) {
  EXPECT_EQ(
      Outcome(Op::kGather, {F({1, 1, 1, 1, 1}), I({1, 1, 1, 1, 1})}),
      "the result float32[1,1,1,1,1,1,1,1,1] has rank 9, but the limit is 8");
  EXPECT_EQ(Outcome(Op::kAdd, {F({1 << 20, 1}), F({1 << 20})}),
            "the result float32[1048576,1048576] is larger than the limit of "
            "64 GiB for a tensor");
  const Ints most = {UINT32_MAX, UINT32_MAX};
  EXPECT_EQ(Outcome(Op::kMaxPool2d, {F({1, 1, 4, 4})},
                    {{"windowDimensions", most}, {"dilations", most}}),
            "a window of [4294967295,4294967295] with dilations "
            "[4294967295,4294967295] must span at most 4294967295 elements");
}

// Mostly small and plausible arguments, with the ends of each range mixed in.
class RandomArguments {
 public:
  std::vector<TensorType> Operands(const OpInfo& info) {
    std::vector<TensorType> types;
    for (const TensorInfo& operand : info.operands) {
      if (operand.passing == Passing::kOption && Below(2) == 0) break;
      TensorType type;
      type.data_type = *std::ranges::find_if(
          kDataTypes, [&](DataType t) { return operand.types.contains(t); });
      type.shape.resize(
          std::min<size_t>(operand.ranks.min + Below(3), operand.ranks.max), 1);
      for (int64_t& extent : type.shape)
        extent = std::clamp<int64_t>(Integer(), 1, kMaxDimension);
      if (!CheckLimits(type).ok()) std::ranges::fill(type.shape, 1);
      types.push_back(type);
    }
    return types;
  }

  Attributes AttributesOf(const OpInfo& info) {
    Attributes attributes;
    for (const AttributeInfo& attribute : info.attributes) {
      if (attribute.passing == Passing::kOption && Below(3) > 0) continue;
      attributes.Set(attribute.name, Value(attribute));
    }
    return attributes;
  }

 private:
  size_t Below(size_t bound) { return random_() % bound; }
  int64_t Integer() {
    constexpr std::array<int64_t, 10> kValues = {
        0, 1, 1, 1, 1, 2, 3, 4, INT32_MAX, UINT32_MAX};
    return kValues[Below(kValues.size())];
  }
  Attribute Value(const AttributeInfo& attribute) {
    if (attribute.kind == AttributeKind::kBool) return Below(2) == 0;
    if (attribute.kind == AttributeKind::kEnum)
      return std::string(attribute.choices[Below(attribute.choices.size())]);
    if (Below(2) == 0) return Integer();
    Ints list(Below(5));
    for (int64_t& item : list) item = Integer();
    return list;
  }

  std::mt19937 random_{1};
};

TEST(Validate, WhatItAcceptsIsCompleteAndWithinTheTable) {
  RandomArguments random;
  int accepted = 0;
  for (const OpInfo& info : OpTable()) {
    for (int trial = 0; trial < 1000; ++trial) {
      const std::vector<TensorType> operands = random.Operands(info);
      Attributes attributes = random.AttributesOf(info);
      const size_t count = ResultCount(info.op, attributes);
      const auto results = ValidateTypes(info.op, operands, attributes);
      if (!results.ok()) continue;
      ++accepted;
      ASSERT_EQ(results->size(), count) << info.name;
      for (const TensorType& type : *results) {
        ASSERT_TRUE(info.result.types.contains(type.data_type) &&
                    type.rank() >= info.result.ranks.min &&
                    type.rank() <= info.result.ranks.max)
            << info.name << " " << ToString(type);
      }
      for (const AttributeInfo& attribute : info.attributes) {
        ASSERT_TRUE(attributes.Has(attribute.name) ||
                    attribute.name == "outputSizes" ||
                    attribute.name == "sizes")
            << info.name << " " << attribute.name;
      }
    }
  }
  EXPECT_GT(accepted, 30000);
}

}  // namespace
}  // namespace weldnn
