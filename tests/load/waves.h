// Plays a load in waves, each of eight threads.

#ifndef WELDNN_TESTS_LOAD_WAVES_H_
#define WELDNN_TESTS_LOAD_WAVES_H_

#include <cstdint>
#include <functional>
#include <string>

namespace weldnn::test {

// There is one short wave, or with WELDNN_LOAD_SECONDS longer ones for that
// long. Each thread calls `play` with a seed of its own, and a measure of how
// much to do. After each wave it prints what `settle` returns, and the
// process's footprint, which must not grow.
void PlayWaves(const std::function<void(uint32_t seed, int rounds)>& play,
               const std::function<std::string()>& settle);

}  // namespace weldnn::test

#endif  // WELDNN_TESTS_LOAD_WAVES_H_
