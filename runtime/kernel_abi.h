// How the runtime calls generated code. The compiler and the runtime share
// nothing else about a kernel.

#ifndef WELDNN_RUNTIME_KERNEL_ABI_H_
#define WELDNN_RUNTIME_KERNEL_ABI_H_

#include <cstdint>

namespace weldnn {

// Runs the tasks [begin, end) of a step, where begin < end. Tasks are
// independent: any thread may run any range, in any order, with the same
// result. A call has a small fixed cost, and neighbouring tasks share data, so
// long ranges are best.
//
// `arguments` points to the step's tensors, each aligned to its element type.
// If the kernel has open sizes, one more follows: the call's value of each of
// the program's symbols, as int64.
// `scratch` is the calling thread's own, aligned to 64 bytes, and holds nothing
// from one call to the next. A kernel calls nothing and keeps no state.
using KernelFunction = void (*)(void* const* arguments, void* scratch,
                                int64_t begin, int64_t end);

}  // namespace weldnn

#endif  // WELDNN_RUNTIME_KERNEL_ABI_H_
