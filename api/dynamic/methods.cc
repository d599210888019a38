#include "api/dynamic/methods.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/fork.h"
#include "base/status.h"

namespace weldnn::dynamic {
namespace {

using enum AttributeKind;
using enum DataType;
using enum Op;
using Kind = Method::Kind;

Method Mirror(std::string_view name, Op op,
              const std::vector<std::string_view>& operands) {
  Signature signature = InfoOf(op);
  for (const std::string_view operand : operands) {
    const auto attribute =
        std::ranges::find(signature.attributes, operand, &AttributeInfo::name);
    signature.operands.push_back(
        {operand, {kUint32, kInt32, kInt64}, {1, 1}, "", attribute->passing});
    signature.attributes.erase(attribute);
  }
  return {{op, name, std::move(signature)}, Kind::kMirror};
}

Method Reshaper(std::string_view name, Kind kind, AttributeInfo attribute,
                RankRange ranks = {}) {
  Signature signature = InfoOf(kReshape);
  signature.attributes = {std::move(attribute)};
  signature.result.ranks = ranks;
  return {{kReshape, name, std::move(signature)}, kind};
}

Method ShapeMethod() {
  TensorInfo input = {"input", {}, {1, kMaxRank}};
  for (const DataType type : kDataTypes)
    input.types = input.types | TypeSet{type};
  return {{kConcat, "shape", {{input}, {}, {"output", {kUint32}, {1, 1}}}},
          Kind::kShape};
}

Method RangeMethod() {
  const auto like_start = [](std::string_view name, RankRange ranks) {
    return TensorInfo{name, {}, ranks, "start"};
  };
  const Signature signature = {
      {{"start", {kFloat32, kFloat16, kInt32, kUint32, kInt64}, {0, 1}},
       like_start("limit", {0, 1}),
       like_start("delta", {0, 1})},
      {},
      like_start("output", {1, 1})};
  return {{kRange, "range", signature}, Kind::kRange};
}

std::vector<Method> MakeMethods() {
  std::vector<Method> methods;
  for (const OpInfo& info : OpTable()) {
    if (!info.is_extension) methods.push_back({info});
  }
  methods.insert(
      methods.end(),
      {ShapeMethod(),
       RangeMethod(),
       {{kSub, "modulusFloor", InfoOf(kSub)}, Kind::kModulusFloor},
       {{kSub, "modulusTruncate", InfoOf(kSub)}, Kind::kModulusTruncate},
       Reshaper("squeeze", Kind::kSqueeze,
                {"axes", kUnsignedList, Passing::kOption, std::nullopt,
                 "all axes of size 1"}),
       Reshaper("unsqueeze", Kind::kUnsqueeze, {"axes", kUnsignedList}),
       Reshaper("reshapeTo2d", Kind::kReshapeTo2d,
                {"axis", kUnsigned, Passing::kOption, int64_t{1}}, {2, 2}),
       Mirror("reshapeDynamic", kReshape, {"newShape"}),
       Mirror("expandDynamic", kExpand, {"newShape"}),
       Mirror("sliceDynamic", kSlice, {"starts", "sizes"}),
       Mirror("padDynamic", kPad, {"beginningPadding", "endingPadding"}),
       Mirror("splitDynamic", kSplit, {"splits"}),
       Mirror("resample2dDynamic", kResample2d, {"sizes"}),
       Mirror("tileDynamic", kTile, {"repetitions"})});
  return methods;
}

}  // namespace

std::string Method::Describe(std::string_view label) const {
  if (label.empty()) return std::string(name);
  return absl::StrCat(name, " [", label, "]");
}

absl::Span<const Method> Methods() { return MadeOnce<MakeMethods>(); }

absl::StatusOr<const Method*> FindMethod(std::string_view name) {
  const Method* method = std::ranges::find(Methods(), name, &Method::name);
  if (method == Methods().end()) return Invalid("WebNN has no ", name);
  return method;
}

const Method& MethodOf(Op op) {
  return *std::ranges::find(Methods(), op, &Method::op);
}

}  // namespace weldnn::dynamic
