#include "base/cpu_features.h"

#if defined(__aarch64__)
#include <asm/hwcap.h>
#include <sys/auxv.h>
#endif

namespace weldnn {
namespace {

constexpr int kNoLevel = 99;

struct X86Feature {
  const char* name;
  int level;
  bool is_present;
};

#if defined(__x86_64__)
#define WELDNN_FEATURE(name, level) \
  {name, level, __builtin_cpu_supports(name) != 0}
#else
#define WELDNN_FEATURE(name, level) {name, level, false}
#endif

// The levels also have cx16 and sahf, of which kernels have no use.
std::vector<X86Feature> X86Features() {
#if defined(__x86_64__)
  __builtin_cpu_init();  // In case that static constructors have yet to run.
#endif
  return {WELDNN_FEATURE("popcnt", 2),
          WELDNN_FEATURE("sse3", 2),
          WELDNN_FEATURE("ssse3", 2),
          WELDNN_FEATURE("sse4.1", 2),
          WELDNN_FEATURE("sse4.2", 2),
          WELDNN_FEATURE("avx", 3),
          WELDNN_FEATURE("avx2", 3),
          WELDNN_FEATURE("bmi", 3),
          WELDNN_FEATURE("bmi2", 3),
          WELDNN_FEATURE("f16c", 3),
          WELDNN_FEATURE("fma", 3),
          WELDNN_FEATURE("lzcnt", 3),
          WELDNN_FEATURE("movbe", 3),
          WELDNN_FEATURE("avx512f", 4),
          WELDNN_FEATURE("avx512bw", 4),
          WELDNN_FEATURE("avx512cd", 4),
          WELDNN_FEATURE("avx512dq", 4),
          WELDNN_FEATURE("avx512vl", 4),
          WELDNN_FEATURE("avxvnni", kNoLevel),
          WELDNN_FEATURE("avx512vnni", kNoLevel),
          WELDNN_FEATURE("avx512bf16", kNoLevel)};
}

}  // namespace

InstructionSet HostInstructionSet() {
#if defined(__aarch64__)
  InstructionSet host{std::string(kAArch64)};
  if (getauxval(AT_HWCAP) & HWCAP_ASIMDDP)
    host.features.emplace_back("dotprod");
  if (getauxval(AT_HWCAP2) & HWCAP2_I8MM) host.features.emplace_back("i8mm");
  if (getauxval(AT_HWCAP2) & HWCAP2_BF16) host.features.emplace_back("bf16");
#else
  InstructionSet host{std::string(kX86)};
  for (const X86Feature& feature : X86Features()) {
    if (feature.is_present) host.features.emplace_back(feature.name);
  }
#endif
  return host;
}

InstructionSet X86Level(int level) {
  InstructionSet set{std::string(kX86)};
  for (const X86Feature& feature : X86Features()) {
    if (feature.level <= level) set.features.emplace_back(feature.name);
  }
  return set;
}

}  // namespace weldnn
