// What generated code may ask of a CPU, and what this one has. The compiler
// enables no feature that is not named here, so a loader can check them all.

#ifndef WELDNN_BASE_CPU_FEATURES_H_
#define WELDNN_BASE_CPU_FEATURES_H_

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace weldnn {

// `.weld` files store these strings.
inline constexpr std::string_view kX86 = "x86-64";
inline constexpr std::string_view kAArch64 = "aarch64";
inline constexpr std::string_view kWasm = "wasm32";

struct InstructionSet {
  std::string architecture;
  // Beyond the architecture's baseline, in LLVM's spelling.
  std::vector<std::string> features;

  bool Has(std::string_view feature) const {
    return std::ranges::count(features, feature) > 0;
  }
  friend bool operator==(const InstructionSet&,
                         const InstructionSet&) = default;
};

// What both the CPU and the operating system support.
InstructionSet HostInstructionSet();

// A microarchitecture level of the x86-64 psABI, from 1 to 4.
InstructionSet X86Level(int level);

}  // namespace weldnn

#endif  // WELDNN_BASE_CPU_FEATURES_H_
