// libFuzzer's way into a target.

#include <cstddef>
#include <cstdint>

#include "tests/fuzz/target.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  weldnn::fuzz::Read({reinterpret_cast<const char*>(data), size}).IgnoreError();
  return 0;
}
