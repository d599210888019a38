#include "codegen/backend/targets.h"

#include <unistd.h>

#include <string>
#include <utility>
#include <vector>

#include "base/fork.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/TargetParser/Host.h"
#include "ops/spelling.h"

namespace weldnn::codegen {
namespace {

using enum DataType;
using enum DotInstruction::Sums;

std::vector<DotInstruction> X86Dots(const InstructionSet& set, int lanes) {
  if (set.Has("avx512vnni") || (lanes == 8 && set.Has("avxvnni"))) {
    const std::string bits = std::to_string(32 * lanes);
    std::vector<DotInstruction> dots = {
        {kInt16, kInt16, "llvm.x86.avx512.vpdpwssd." + bits, kAdded, true},
        {kUint8, kInt8, "llvm.x86.avx512.vpdpbusd." + bits, kAdded, true}};
    if (set.Has("avx512bf16")) {
      dots.push_back({kBFloat16, kBFloat16,
                      "llvm.x86.avx512bf16.dpbf16ps." + bits, kAdded});
    }
    return dots;
  }
  const auto both = [](const char* shorts, const char* bytes) {
    return std::vector<DotInstruction>{{kInt16, kInt16, shorts},
                                       {kUint4, kInt8, bytes, kHalves},
                                       {kUint8, kInt8, bytes, kSaturating}};
  };
  if (lanes == 16)
    return both("llvm.x86.avx512.pmaddw.d.512",
                "llvm.x86.avx512.pmaddubs.w.512");
  if (set.Has("avx2"))
    return both("llvm.x86.avx2.pmadd.wd", "llvm.x86.avx2.pmadd.ub.sw");
  if (lanes == 8) return {{kInt16, kInt16}};
  if (set.Has("ssse3"))
    return both("llvm.x86.sse2.pmadd.wd", "llvm.x86.ssse3.pmadd.ub.sw.128");
  return {{kInt16, kInt16, "llvm.x86.sse2.pmadd.wd"}};
}

std::vector<DotInstruction> AArch64Dots(const InstructionSet& set) {
  std::vector<DotInstruction> dots = {{kInt16, kInt16}};
  if (!set.Has("dotprod")) return dots;
  dots.push_back({kInt8, kInt8, "llvm.aarch64.neon.sdot", kAdded});
  if (set.Has("i8mm"))
    dots.push_back({kInt8, kInt8, "llvm.aarch64.neon.smmla", kSquare});
  if (set.Has("bf16"))
    dots.push_back({kBFloat16, kBFloat16, "llvm.aarch64.neon.bfdot", kAdded});
  return dots;
}

InstructionSet With(InstructionSet set,
                    const std::vector<std::string>& features) {
  set.features.insert(set.features.end(), features.begin(), features.end());
  return set;
}

// With the caches that such CPUs most often have.
Target Describe(std::string name, const InstructionSet& set) {
  Target target{std::move(name), set};
  if (set.architecture == kAArch64) {
    target.vector_registers = 32;
    target.has_fma = target.converts_float16 = true;
    target.l1_bytes = 64 << 10;
    target.dots = AArch64Dots(set);
    return target;
  }
  target.has_fma = set.Has("fma");
  target.converts_float16 = set.Has("f16c");
  if (set.Has("avx512vl") && set.Has("avx512bw")) {
    target.lanes = 16;
    target.vector_registers = 32;
    target.l2_bytes = 1 << 20;
  } else if (set.Has("avx")) {
    target.lanes = 8;
    // Tuned for no CPU, LLVM spills a sum of a tile that takes all registers.
    target.tuning = "x86-64-v3";
  } else {
    // SSE overwrites an operand, and LLVM spills unless it has one for copies.
    target.vector_registers = 15;
    target.l2_bytes = 256 << 10;
  }
  target.dots = X86Dots(set, target.lanes);
  return target;
}

Target DetectHost() {
  const ForkDelay delay;
  Target target = Describe("host", HostInstructionSet());
  if (const llvm::StringRef cpu = llvm::sys::getHostCPUName(); cpu != "generic")
    target.tuning = cpu.str();
  if (const int64_t bytes = sysconf(_SC_LEVEL1_DCACHE_SIZE); bytes > 0)
    target.l1_bytes = bytes;
  if (const int64_t bytes = sysconf(_SC_LEVEL2_CACHE_SIZE); bytes > 0)
    target.l2_bytes = bytes;
  return target;
}

}  // namespace

Target HostTarget() { return MadeOnce<DetectHost>(); }

Target WasmTarget() {
  // Every engine with SIMD has had the other three for longer.
  Target target{
      "wasm",
      {std::string(kWasm),
       {"simd128", "mutable-globals", "nontrapping-fptoint", "sign-ext"}}};
  // On x86-64, an engine keeps one of the 16 for itself.
  target.vector_registers = 15;
  // Both modules have one packing, so without relaxed SIMD the second is
  // spelled out; see wasm_idioms.h. It is exact, as its second factors have
  // under 8 bits.
  target.dots = {
      {kInt16, kInt16, "llvm.wasm.dot"},
      {kInt8, kUint4, "llvm.wasm.relaxed.dot.i8x16.i7x16.signed", kHalves}};
  // Each byte is also one to download. At this price, Winograd takes large maps
  // with few channels, and adds a few percent to a CNN's weights.
  target.weight_bytes_per_cycle = 0.25;
  return target;
}

Target WithRelaxedSimd(Target wasm) {
  wasm.instructions.features.emplace_back("relaxed-simd");
  return wasm;
}

absl::StatusOr<Target> FindTarget(std::string_view name) {
  const InstructionSet arm = {std::string(kAArch64)};
  const std::vector<Target> targets = {
      HostTarget(),
      Describe("x86-64-v2", X86Level(2)),
      Describe("x86-64-v3", X86Level(3)),
      Describe("x86-64-v4", X86Level(4)),
      Describe("x86-64-v3+vnni", With(X86Level(3), {"avxvnni"})),
      Describe("x86-64-v4+vnni", With(X86Level(4), {"avx512vnni"})),
      Describe("x86-64-v4+bf16",
               With(X86Level(4), {"avx512vnni", "avx512bf16"})),
      Describe("aarch64", arm),
      Describe("aarch64+dotprod", With(arm, {"dotprod"})),
      Describe("aarch64+i8mm", With(arm, {"dotprod", "i8mm"})),
      Describe("aarch64+bf16", With(arm, {"dotprod", "i8mm", "bf16"}))};
  std::vector<std::string_view> names;
  for (const Target& target : targets) {
    if (target.name == name) return target;
    names.push_back(target.name);
  }
  return absl::InvalidArgumentError("target is " + Quoted(name) +
                                    ", but must be " + Alternatives(names));
}

}  // namespace weldnn::codegen
