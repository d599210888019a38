// Turns an object file into a flat image that needs no loader but memcpy.

#ifndef WELDNN_CODEGEN_BACKEND_LINKER_H_
#define WELDNN_CODEGEN_BACKEND_LINKER_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "codegen/backend/backend.h"

namespace weldnn::codegen {

// Lays the sections side by side and resolves the references between them,
// which are all relative. A reference to anything outside is an error.
absl::StatusOr<Code> Link(std::string_view object, std::string_view entry);

}  // namespace weldnn::codegen

#endif  // WELDNN_CODEGEN_BACKEND_LINKER_H_
