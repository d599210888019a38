// Random graphs over all operators, types and layouts, rich in what breaks
// fusion: shared values, intermediates that are outputs, broadcasts, views and
// odd sizes.

#ifndef WELDNN_TESTS_RANDOM_GENERATE_H_
#define WELDNN_TESTS_RANDOM_GENERATE_H_

#include <cstdint>
#include <vector>

#include "tests/random/sample.h"

namespace weldnn::test {

// No output is dull.
Sample Generate(uint32_t seed);

// One graph with open sizes, and the inputs of several calls.
std::vector<Sample> GenerateOpen(uint32_t seed);

}  // namespace weldnn::test

#endif  // WELDNN_TESTS_RANDOM_GENERATE_H_
