#include "passes/pack/ranges.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>

#include "base/element.h"
#include "graph/prim/views.h"

namespace weldnn::passes {
namespace {

using prim::Id;
using prim::Opcode;

// The 8-bit value that `x` is a cast of.
std::optional<Id> Narrow(const prim::Builder& b, Id x) {
  if (!b[x].Is(Opcode::kCast)) return std::nullopt;
  const Id source = b[x].operands[0];
  if (BitWidth(b.data_type(source)) != 8) return std::nullopt;
  return source;
}

using Range = std::pair<int64_t, int64_t>;

Range RangeOf(DataType type) {
  return {Lowest(type).As<int64_t>(), Highest(type).As<int64_t>()};
}

// Of an int16 node, without a look at its operands' values.
Range RangeOfLeaf(const prim::Builder& b, Id x) {
  x = SkipViews(b, x);
  if (const auto* splat = b[x].As<prim::Splat>())
    return {splat->value.As<int64_t>(), splat->value.As<int64_t>()};
  if (const auto* constant = b[x].As<prim::Constant>()) {
    Range range = {INT16_MAX, INT16_MIN};
    for (int64_t i = b[x].type.element_count().number() - 1; i >= 0; --i) {
      const auto number =
          ReadElement(DataType::kInt16, constant->data.data(), i).As<int64_t>();
      range = {std::min(range.first, number), std::max(range.second, number)};
    }
    return range;
  }
  return RangeOf(b.data_type(Narrow(b, x).value_or(x)));
}

// It may exceed int16, where the value wraps.
Range RangeOf(const prim::Builder& b, Id x) {
  const prim::Node& node = b[SkipViews(b, x)];
  if (!node.Is(Opcode::kSub)) return RangeOfLeaf(b, x);
  const auto [low, high] = RangeOfLeaf(b, node.operands[0]);
  const auto [least, most] = RangeOfLeaf(b, node.operands[1]);
  return {low - most, high - least};
}

}  // namespace

bool FitsType(const prim::Builder& b, Id x, DataType type) {
  const auto [low, high] = RangeOf(b, x);
  return low >= RangeOf(type).first && high <= RangeOf(type).second;
}

bool FitsNineBits(const prim::Builder& b, Id x) {
  const auto [low, high] = RangeOf(b, x);
  return low >= -255 && high <= 255;
}

bool FitsSevenBits(const prim::Builder& b, Id x) {
  const prim::Node& cast = b[SkipViews(b, x)];
  if (!cast.Is(prim::Opcode::kCast)) return false;
  const prim::Node& source = b[SkipViews(b, cast.operands[0])];
  const auto* constant = source.As<prim::Constant>();
  if (constant == nullptr || source.type.data_type != DataType::kInt8)
    return false;
  uint8_t most = 0;
  for (const std::byte byte :
       absl::MakeSpan(constant->data.data(), constant->data.size()))
    most =
        std::max(most, static_cast<uint8_t>(std::to_integer<int>(byte) + 64));
  return most <= 128;
}

int FieldBits(const prim::Builder& b, Id x) {
  const prim::Node& fields = b[SkipViews(b, x)];
  if (!fields.Is<prim::FromFields>()) return 8;
  const auto* words = b[fields.operands[0]].As<prim::Constant>();
  if (words == nullptr || IsSigned(fields.type.data_type)) return 4;
  const auto is_low = [](std::byte two) {
    return (two & std::byte{0xcc}) == std::byte{0};
  };
  const Buffer& data = words->data;
  return std::all_of(data.data(), data.data() + data.size(), is_low) ? 2 : 4;
}

}  // namespace weldnn::passes
