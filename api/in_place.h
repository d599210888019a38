// Lets a program write an output over one of its inputs.

#ifndef WELDNN_API_IN_PLACE_H_
#define WELDNN_API_IN_PLACE_H_

#include "graph/prim/kernel.h"
#include "runtime/program.h"

namespace weldnn {

// `program` is that of `fused`, and the two ports have one type. Unless every
// element is certain to have been read for the last time before it is written,
// a run in place will start by copying the input.
void AllowInPlace(const prim::FusedGraph& fused, int input, int output,
                  Program& program);

}  // namespace weldnn

#endif  // WELDNN_API_IN_PLACE_H_
