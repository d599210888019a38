// The calls at which a model's first program is likeliest not to serve: those
// with sizes of 0 and 1, others off the hints, and axes of one name that
// differ.

#ifndef WELDNN_API_DRIVER_PROBES_H_
#define WELDNN_API_DRIVER_PROBES_H_

#include <vector>

#include "api/driver/input_sizes.h"
#include "api/driver/model.h"
#include "base/constraint.h"

namespace weldnn {

// `constraints` are those of the program for `first`. The likeliest calls come
// first. Only a model that `is_small` gets the unlikely ones, since each that
// is not served costs an import, and perhaps a compile.
std::vector<Shapes> Probes(const ModelGraph& first,
                           const std::vector<Constraint>& constraints,
                           bool is_onnx, bool is_small);

}  // namespace weldnn

#endif  // WELDNN_API_DRIVER_PROBES_H_
