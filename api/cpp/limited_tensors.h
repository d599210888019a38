// Which of an operator's tensors WebNN's support limits name.

#ifndef WELDNN_API_CPP_LIMITED_TENSORS_H_
#define WELDNN_API_CPP_LIMITED_TENSORS_H_

#include <vector>

#include "ops/op_table.h"

namespace weldnn {

// Its operands and then its results, of which the recurrent layers list each.
std::vector<TensorInfo> LimitedTensors(const OpInfo& info);

}  // namespace weldnn

#endif  // WELDNN_API_CPP_LIMITED_TENSORS_H_
