// Lets a decoder's cache grow where it is; see Growth in runtime/program.h.

#ifndef WELDNN_API_DRIVER_GROWTH_H_
#define WELDNN_API_DRIVER_GROWTH_H_

#include "api/driver/model.h"

namespace weldnn {

// The model's ports, with a Growth for each output of floats that is a concat
// of an input's open rows and more.
Interface WithGrowths(const ModelGraph& model);

}  // namespace weldnn

#endif  // WELDNN_API_DRIVER_GROWTH_H_
