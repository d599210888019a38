// Tells the files that people most often take for a model or its weights.

#ifndef WELDNN_FORMATS_FILE_KIND_H_
#define WELDNN_FORMATS_FILE_KIND_H_

#include <string_view>

#include "absl/status/status.h"

namespace weldnn {

// A clone made without Git LFS has a few lines of text for each large file.
absl::Status CheckIsNoLfsPointer(std::string_view file);

// What `file` is, if it is of such a kind and a reader has failed on it.
// Otherwise that reader's `status`.
absl::Status ExplainModelError(std::string_view file,
                               const absl::Status& status);

}  // namespace weldnn

#endif  // WELDNN_FORMATS_FILE_KIND_H_
