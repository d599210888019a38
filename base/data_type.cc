#include "weldnn/data_type.h"

#include "base/element.h"

namespace weldnn {
namespace {

struct Traits {
  std::string_view name;
  int bits;
  bool is_signed;
};

constexpr std::array<Traits, kAllDataTypes.size()> kTraits = {{
    {"float32", 32, true},
    {"float16", 16, true},
    {"int32", 32, true},
    {"uint32", 32, false},
    {"int64", 64, true},
    {"uint64", 64, false},
    {"int8", 8, true},
    {"uint8", 8, false},
    {"int4", 4, true},
    {"uint4", 4, false},
    {"float64", 64, true},
    {"bfloat16", 16, true},
    {"int16", 16, true},
    {"uint16", 16, false},
}};

const Traits& TraitsOf(DataType type) {
  return kTraits[static_cast<int>(type)];
}

}  // namespace

std::string_view Name(DataType type) { return TraitsOf(type).name; }

std::optional<DataType> ParseDataType(std::string_view name) {
  for (DataType type : kAllDataTypes) {
    if (Name(type) == name) return type;
  }
  return std::nullopt;
}

int BitWidth(DataType type) { return TraitsOf(type).bits; }

bool IsFloat(DataType type) {
  return type == DataType::kFloat32 || type == DataType::kFloat64 ||
         IsHalf(type);
}

bool IsSigned(DataType type) { return TraitsOf(type).is_signed; }

}  // namespace weldnn
