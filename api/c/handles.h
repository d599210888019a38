// What the C ABI's handles hold, where more than one file needs to know.

#ifndef WELDNN_API_C_HANDLES_H_
#define WELDNN_API_C_HANDLES_H_

#include <memory>

#include "api/c/boundary.h"
#include "weldnn/context.h"

namespace weldnn::c {

absl::StatusOr<CompileOptions> FromC(const weldnn_compile_options* given);

// A copy of a .weld file's bytes, which counts against the context's cap.
absl::StatusOr<Buffer> CopyModel(const Context& context, const void* data,
                                 size_t bytes);

}  // namespace weldnn::c

// NOLINTBEGIN(readability-identifier-naming)

struct weldnn_context {
  weldnn::Context value;
};

struct weldnn_tensor {
  weldnn::DeviceTensor value;
};

struct weldnn_model {
  weldnn::CompiledGraph value;
  weldnn::c::PortList inputs{value.inputs()};
  weldnn::c::PortList outputs{value.outputs()};
};

struct weldnn_graph {
  std::shared_ptr<const weldnn::Graph> value;
};

// NOLINTEND(readability-identifier-naming)

#endif  // WELDNN_API_C_HANDLES_H_
