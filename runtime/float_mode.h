// The calling thread's floating-point control register.

#ifndef WELDNN_RUNTIME_FLOAT_MODE_H_
#define WELDNN_RUNTIME_FLOAT_MODE_H_

#include <cstdint>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace weldnn {

#if defined(__x86_64__)

// MXCSR.
using FloatMode = uint32_t;
inline constexpr FloatMode kIeeeMode = 0x1f80;    // Every exception masked.
inline constexpr FloatMode kFlushBits = 0x8040;   // FTZ and DAZ.
inline constexpr FloatMode kStatusBits = 0x003f;  // Exceptions seen so far.

inline FloatMode ReadFloatMode() { return _mm_getcsr(); }
inline void WriteFloatMode(FloatMode mode) { _mm_setcsr(mode); }

#elif defined(__aarch64__)

// FPCR. The status is in another register.
using FloatMode = uint64_t;
inline constexpr FloatMode kIeeeMode = 0;
inline constexpr FloatMode kFlushBits = 1 << 24;  // FZ.
inline constexpr FloatMode kStatusBits = 0;

inline FloatMode ReadFloatMode() {
  FloatMode mode = 0;
  asm volatile("mrs %0, fpcr" : "=r"(mode));
  return mode;
}
inline void WriteFloatMode(FloatMode mode) {
  asm volatile("msr fpcr, %0" : : "r"(mode) : "memory");
}

#else
#error "WeldNN runs on x86-64 and AArch64"
#endif

// Rounding to nearest, and no traps.
constexpr FloatMode KernelFloatMode(bool flush_subnormals) {
  return flush_subnormals ? kIeeeMode | kFlushBits : kIeeeMode;
}

// Writes only to change something, since a write drains the pipeline.
inline void SetFloatMode(FloatMode mode) {
  if (((ReadFloatMode() ^ mode) & ~kStatusBits) != 0) WriteFloatMode(mode);
}

}  // namespace weldnn

#endif  // WELDNN_RUNTIME_FLOAT_MODE_H_
