// Describes the CPU that this process runs on.

#include "llvm/TargetParser/Host.h"

#include <unistd.h>

#include <algorithm>

#include "absl/strings/str_join.h"
#include "codegen/backend/backend.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/TargetParser/Triple.h"

namespace weldnn::codegen {
namespace {

Target Detect() {
  Target target{.triple = llvm::sys::getProcessTriple(),
                .cpu = llvm::sys::getHostCPUName().str()};
  const llvm::StringMap<bool> has = llvm::sys::getHostCPUFeatures();
  std::vector<std::string> features;
  for (const auto& feature : has)
    features.push_back((feature.second ? "+" : "-") + feature.first().str());
  std::ranges::sort(features);
  target.features = absl::StrJoin(features, ",");

  if (llvm::Triple(target.triple).isAArch64()) {
    target.vector_registers = 32;
    target.has_fma = target.converts_float16 = true;
  } else {
    const bool avx512 = has.lookup("avx512vl") && has.lookup("avx512bw");
    target.lanes = avx512 ? 16 : has.lookup("avx") ? 8 : 4;
    target.vector_registers = avx512 ? 32 : 16;
    target.has_fma = has.lookup("fma");
    target.converts_float16 = has.lookup("f16c");
  }
  if (const int64_t bytes = sysconf(_SC_LEVEL1_DCACHE_SIZE); bytes > 0)
    target.l1_bytes = bytes;
  if (const int64_t bytes = sysconf(_SC_LEVEL2_CACHE_SIZE); bytes > 0)
    target.l2_bytes = bytes;
  return target;
}

}  // namespace

Target HostTarget() {
  static const Target* const host = new Target(Detect());
  return *host;
}

}  // namespace weldnn::codegen
