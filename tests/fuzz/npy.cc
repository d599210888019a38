// The fuzz target for .npy files.

#include "weldnn/npy.h"

#include "absl/log/check.h"
#include "base/element.h"
#include "base/status.h"
#include "tests/fuzz/target.h"

namespace weldnn::fuzz {

absl::Status Read(std::string_view bytes) {
  WELDNN_ASSIGN_OR_RETURN(const NpyArray array, ReadNpy(Save(bytes)));
  CHECK_EQ(array.data.size(), ElementCount(array.shape) * array.element_bytes);
  CHECK_LT(array.data.size(), std::ssize(bytes));
  for (const DataType type : kAllDataTypes) {
    const absl::StatusOr<Tensor> tensor = ToTensor(array, type);
    if (tensor.ok()) CHECK_EQ(tensor->data.size(), tensor->type.byte_size());
  }
  return absl::OkStatus();
}

}  // namespace weldnn::fuzz
