// The data types and ranks that each operator takes: what an embedder needs
// for WebNN's opSupportLimits().

#ifndef WELDNN_SUPPORT_LIMITS_H_
#define WELDNN_SUPPORT_LIMITS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "weldnn/data_type.h"

namespace weldnn {

struct TensorLimits {
  std::string name;  // As in MLOpSupportLimits, such as "filter" or "output0".
  // With those that WebNN lacks, which are not in kDataTypes.
  std::vector<DataType> data_types;
  int min_rank;
  int max_rank;
};

struct OperatorLimits {
  std::string name;
  bool is_extension;                  // WebNN has no such operator.
  std::vector<TensorLimits> tensors;  // Its operands, and then its results.
};

struct SupportLimits {
  int64_t max_tensor_bytes;
  TensorLimits any_tensor;  // Of a graph's inputs, constants and outputs.
  std::vector<OperatorLimits> operators;
};

// They are the same for every context and CPU.
const SupportLimits& GetSupportLimits();

}  // namespace weldnn

#endif  // WELDNN_SUPPORT_LIMITS_H_
