// The CPU that code is generated for, as data.

#ifndef WELDNN_GRAPH_PRIM_TARGET_H_
#define WELDNN_GRAPH_PRIM_TARGET_H_

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/cpu_features.h"
#include "weldnn/data_type.h"

namespace weldnn {

// What one core draws from main memory.
inline constexpr double kMemoryBytesPerCycle = 5;

// An instruction that multiplies two vectors of words of 32 bits, and sums the
// products of each lane: in float32 for bfloat16, and otherwise exactly.
struct DotInstruction {
  enum class Sums : uint8_t {
    kAlone,  // Another instruction adds them to earlier ones.
    kAdded,  // To a third vector.
    // As kAlone, but by way of two int16 in each lane. Those saturate, unless
    // the second factors are from -64 to 64.
    kSaturating,
    // To the two int16 in each lane of a third vector. One factor has 4 bits
    // and lies in bytes, so that a few steps' sums fit.
    kHalves,
    // Each factor holds two words of two rows or columns, and their 2×2 sums
    // are added to a third vector.
    kSquare,
  };

  // The types of its factors.
  DataType first;
  DataType second;
  std::string intrinsic;  // LLVM's. Without one, it is spelled out.
  Sums sums = Sums::kAlone;
  bool takes_words = false;  // Whether LLVM wants its factors as int32.
};

struct Target {
  std::string name;  // As --target has it.
  InstructionSet instructions;
  // The CPU, in LLVM's spelling, for which instructions are chosen and ordered.
  std::string tuning = "generic";

  int lanes = 4;  // float32 elements in a vector register.
  int vector_registers = 16;
  bool has_fma = false;
  bool converts_float16 = false;
  // There is one for int16, and beside a kSquare another for its types.
  std::vector<DotInstruction> dots = {{DataType::kInt16, DataType::kInt16}};
  // Of one core.
  int64_t l1_bytes = 32 << 10;
  int64_t l2_bytes = 512 << 10;
  // The price of Winograd's weights, which are up to four times as many. They
  // rarely stay in cache from one run to the next.
  double weight_bytes_per_cycle = kMemoryBytesPerCycle;

  // For factors of these types, in either order. Null if there is none.
  const DotInstruction* FindDot(DataType a, DataType b,
                                bool square = false) const {
    const auto found = std::ranges::find_if(dots, [&](const DotInstruction& x) {
      return std::minmax(x.first, x.second) == std::minmax(a, b) &&
             (x.sums == DotInstruction::Sums::kSquare) == square;
    });
    return found == dots.end() ? nullptr : &*found;
  }
  // The type of the bytes that it multiplies by int8, if it can.
  std::optional<DataType> ByteFactors() const {
    for (const DataType type : {DataType::kInt8, DataType::kUint8}) {
      if (FindDot(type, DataType::kInt8) != nullptr) return type;
    }
    return std::nullopt;
  }
  // Spelled out, a product of int16 is slower than one of floats.
  bool MultipliesIntegers() const {
    return ByteFactors() ||
           !FindDot(DataType::kInt16, DataType::kInt16)->intrinsic.empty();
  }
  bool MultipliesBFloat16() const {
    return FindDot(DataType::kBFloat16, DataType::kBFloat16) != nullptr;
  }
};

}  // namespace weldnn

#endif  // WELDNN_GRAPH_PRIM_TARGET_H_
