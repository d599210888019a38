#include "ops/validate.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <random>
#include <set>

#include "absl/strings/str_cat.h"
#include "ops/op_table.h"
#include "weldnn/status.h"

namespace weldnn {
namespace {

using enum DataType;
using Ints = std::vector<int64_t>;
using Floats = std::vector<double>;

TensorType F(Shape shape) { return {kFloat32, std::move(shape)}; }
TensorType I(Shape shape) { return {kInt32, std::move(shape)}; }

absl::StatusOr<std::vector<ValueType>> ValidateOpen(
    Op op, const std::vector<ValueType>& types, Attributes& attributes,
    std::vector<Constraint>& demands) {
  std::vector<const ValueType*> operands;
  operands.reserve(types.size());
  for (const ValueType& type : types) operands.push_back(&type);
  return Validate(op, operands, attributes, demands);
}

absl::StatusOr<std::vector<TensorType>> ValidateTypes(
    Op op, const std::vector<TensorType>& types, Attributes& attributes) {
  std::vector<Constraint> demands;
  WELDNN_ASSIGN_OR_RETURN(
      const std::vector<ValueType> results,
      ValidateOpen(op, {types.begin(), types.end()}, attributes, demands));
  EXPECT_TRUE(demands.empty());
  std::vector<TensorType> fixed;
  for (const ValueType& type : results) fixed.push_back(type.fixed());
  return fixed;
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
        ASSERT_TRUE(attributes.Has(attribute.name) || attribute.is_extension ||
                    attribute.name == "outputSizes" ||
                    attribute.name == "sizes")
            << info.name << " " << attribute.name;
      }
    }
  }
  EXPECT_GT(accepted, 30000);
}

// A small call that is likely to be valid, and the same call with symbols for
// some of its sizes.
class Twins {
 public:
  Twins(const OpInfo& info, std::mt19937& random) : random_(random) {
    const int64_t usual = 1 + Below(4);
    const size_t rank = 1 + Below(3);
    const auto size = [&](int64_t least) {
      return Below(8) > 0 ? usual : least + Below(7);
    };
    for (size_t i = 0; i < (info.takes_list() ? 3 : info.operands.size());
         ++i) {
      const TensorInfo& operand = info.operand(i);
      if (operand.passing == Passing::kOption && Below(2) == 0) break;
      TensorType& type = types.emplace_back(*std::ranges::find_if(
          kDataTypes, [&](DataType t) { return operand.types.contains(t); }));
      type.shape.resize(
          std::clamp<size_t>(rank, operand.ranks.min, operand.ranks.max));
      for (int64_t& extent : type.shape) extent = size(1);
    }
    const bool is_recurrent = info.FindAttribute("hiddenSize") != nullptr;
    if (is_recurrent)
      types.resize(info.FindAttribute("steps")
                       ? 3
                       : 4 + (info.op == Op::kLstmCell ? 1 : 0));
    for (size_t i = 1; is_recurrent && i < 3; ++i) {
      Shape& shape = types[i].shape;
      shape[0] = 1;
      shape[shape.size() - 2] = usual * (info.name.starts_with("gru") ? 3 : 4);
    }
    for (const TensorType& type : types) {
      // An open 1 does not broadcast, and coordinates count axes.
      const bool stays = info.name.ends_with("ND") && open_types.size() == 1;
      open_types.emplace_back(type.data_type,
                              stays ? Dims(type.shape) : Open(type.shape, 2));
    }
    for (const AttributeInfo& attribute : info.attributes) {
      const std::string_view name = attribute.name;
      if (attribute.passing == Passing::kOption && Below(2) == 0) continue;
      Attribute value = name == "axis" ? Below(2) : size(0);
      if (attribute.kind == AttributeKind::kEnum) {
        value = std::string(
            attribute.choices[Below(std::ssize(attribute.choices))]);
      } else if (attribute.kind == AttributeKind::kFloatList) {
        value = Floats{0.1 * (1 + Below(30)), 0.25 * (1 + Below(8))};
      } else if (attribute.kind == AttributeKind::kUnsignedList ||
                 (name == "splits" && Below(2) == 0)) {
        Ints list(name == "padding" ? 4 : types[0].rank() == 4 ? 2 : rank);
        for (int64_t& item : list) item = Below(2) == 0 ? Below(3) : size(0);
        value = list;
      } else if (attribute.kind == AttributeKind::kBool) {
        value = Below(2) == 0;
      } else if (attribute.kind == AttributeKind::kEnumList) {
        continue;
      }
      attributes.Set(name, value);
      open_attributes.Set(name, value);
      if (!attribute.is_size) continue;
      if (const Ints* list = std::get_if<Ints>(&value)) {
        open_attributes.SetSizes(name, Open(*list, 0));
      } else if (name != "splits") {
        open_attributes.SetSize(name, Open({attributes.Int(name)}, 0)[0]);
      }
    }
  }

  std::vector<TensorType> types;
  Attributes attributes;
  std::vector<ValueType> open_types;
  Attributes open_attributes;
  Sizes sizes;

 private:
  int64_t Below(int64_t bound) {
    return static_cast<int64_t>(random_()) % bound;
  }

  // An attribute's item, whose `least` is 0, may go below 0 at other sizes.
  Dims Open(const Ints& numbers, int64_t least) {
    Dims dims = numbers;
    for (Dim& dim : dims) {
      if (dim.number() < least || Below(2) == 0) continue;
      const int64_t shift = least == 0 ? 2 : 0;
      const std::string name =
          absl::StrCat("s", dim, "_", shift, "_", Below(2));
      sizes[name] = dim.number() + shift;
      dim = Dim::Named(name) - shift;
    }
    return dims;
  }

  std::mt19937& random_;
};

TEST(Validate, OpenSizesAcceptAndGiveWhatTheirNumbersDo) {
  std::mt19937 random(1);
  std::set<Op> accepted;
  for (const OpInfo& info : OpTable()) {
    const bool has_sizes =
        std::ranges::any_of(info.attributes, &AttributeInfo::is_size);
    for (int trial = 0; trial < (has_sizes ? 1500 : 100); ++trial) {
      Twins call(info, random);
      std::vector<Constraint> demands;
      const auto open =
          ValidateOpen(info.op, call.open_types, call.open_attributes, demands);
      const auto fixed = ValidateTypes(info.op, call.types, call.attributes);
      const bool is_served =
          open.ok() && std::ranges::all_of(demands, [&](const auto& demand) {
            return demand.HoldsAt(call.sizes);
          });
      ASSERT_EQ(is_served, fixed.ok())
          << info.name << " " << trial << ": " << open.status() << ", "
          << fixed.status();
      if (!is_served) continue;
      if (!call.sizes.empty()) accepted.insert(info.op);
      ASSERT_EQ(open->size(), fixed->size());
      for (size_t i = 0; i < open->size(); ++i)
        ASSERT_EQ((*open)[i].At(call.sizes), (*fixed)[i])
            << info.name << " " << trial;
    }
  }
  for (const OpInfo& info : OpTable())
    EXPECT_TRUE(accepted.contains(info.op)) << info.name;
}

}  // namespace
}  // namespace weldnn
