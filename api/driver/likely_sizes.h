// Chooses hints where no call and no user has given any.

#ifndef WELDNN_API_DRIVER_LIKELY_SIZES_H_
#define WELDNN_API_DRIVER_LIKELY_SIZES_H_

#include <vector>

#include "absl/status/statusor.h"
#include "api/driver/model.h"
#include "base/constraint.h"

namespace weldnn {

// The model's graph, with the likeliest hints that it takes in its ports.
absl::StatusOr<ModelGraph> AtLikelySizes(const OpenModel& model);

// With the hints that are tried first, for a model that only a run can judge.
PortTypes AtFirstGuess(const PortTypes& inputs);

// Where one of `constraints` equates a symbol with a formula, and `sizes` break
// it, gives the symbol that value, unless it is among those that are `kept`.
Sizes Reconciled(Sizes sizes, const std::vector<Constraint>& constraints,
                 const Symbols& kept);

}  // namespace weldnn

#endif  // WELDNN_API_DRIVER_LIKELY_SIZES_H_
