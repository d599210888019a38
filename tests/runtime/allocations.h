// Counts heap allocations, to show where there are none.

#ifndef WELDNN_TESTS_RUNTIME_ALLOCATIONS_H_
#define WELDNN_TESTS_RUNTIME_ALLOCATIONS_H_

#include <cstdint>

namespace weldnn {

// So far, on all threads. operator new goes through malloc, and so is counted.
int64_t AllocationCount();

}  // namespace weldnn

#endif  // WELDNN_TESTS_RUNTIME_ALLOCATIONS_H_
