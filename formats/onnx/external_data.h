// Tensor data that a model keeps in other files.

#ifndef WELDNN_FORMATS_ONNX_EXTERNAL_DATA_H_
#define WELDNN_FORMATS_ONNX_EXTERNAL_DATA_H_

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "formats/onnx/model.h"
#include "formats/weights_files.h"
#include "weldnn/buffer.h"

namespace weldnn::onnx {

// The `size` bytes that a tensor's "location" and "offset" point to.
absl::StatusOr<Buffer> ReadExternalData(WeightsFiles& files,
                                        const NameMap<std::string>& entries,
                                        int64_t size);

}  // namespace weldnn::onnx

#endif  // WELDNN_FORMATS_ONNX_EXTERNAL_DATA_H_
