// Generates the program with which a compact file packs its weights.

#ifndef WELDNN_API_DRIVER_PACKER_H_
#define WELDNN_API_DRIVER_PACKER_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "api/driver/driver.h"
#include "passes/pack/defer_packing.h"
#include "runtime/program.h"
#include "runtime/weld/writer.h"

namespace weldnn {

// The `programs` must have been compiled with these `options`, which have a
// target and a store of weights. It has no weights if none is worth it.
absl::StatusOr<weld::Packer> CompilePacker(
    absl::Span<const Program> programs, const CompilerOptions& options,
    int64_t least_bytes = passes::kLeastDeferredBytes);

}  // namespace weldnn

#endif  // WELDNN_API_DRIVER_PACKER_H_
