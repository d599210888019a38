// How much work the import of a model may take. A few bytes can ask for a large
// table, or call a large function, and can do so any number of times.

#ifndef WELDNN_FORMATS_ONNX_ALLOWANCE_H_
#define WELDNN_FORMATS_ONNX_ALLOWANCE_H_

#include <cstdint>

#include "absl/status/status.h"
#include "formats/onnx/model.h"

namespace weldnn::onnx {

// Work is counted in the bytes that it makes or goes through, kept or not, so
// one number bounds both time and memory.
class Allowance {
 public:
  explicit Allowance(const ModelDef& model);

  absl::Status Spend(int64_t bytes);
  // For copying or searching these. Tensors are shared, and cost nothing.
  absl::Status SpendOn(const AttributeDef& attribute);
  absl::Status SpendOn(const NameMap<AttributeDef>& attributes);
  absl::Status SpendOn(const GraphDef& graph);

 private:
  int64_t limit_;
  int64_t spent_ = 0;
};

}  // namespace weldnn::onnx

#endif  // WELDNN_FORMATS_ONNX_ALLOWANCE_H_
