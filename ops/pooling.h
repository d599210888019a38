// What the importer and the passes need to know of a pool's windows.

#ifndef WELDNN_OPS_POOLING_H_
#define WELDNN_OPS_POOLING_H_

#include <cstddef>

#include "weldnn/attributes.h"
#include "weldnn/dim.h"

namespace weldnn {

// False only if each window of a pool with these options is certain to hold an
// element of its input. `axis` is 0 for the height and 1 for the width.
bool MayBeAllPadding(const Attributes& options, size_t axis, const Dim& extent);

// Whether a validated maxPool2d may have to give 0 for such a window.
bool MayGiveZeroForPadding(const Attributes& options, const Dims& input);

}  // namespace weldnn

#endif  // WELDNN_OPS_POOLING_H_
