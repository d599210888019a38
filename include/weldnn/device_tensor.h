// A tensor that a context holds, and that is reached only through its timeline.

#ifndef WELDNN_DEVICE_TENSOR_H_
#define WELDNN_DEVICE_TENSOR_H_

#include <map>
#include <memory>
#include <string>
#include <utility>

#include "weldnn/tensor_type.h"

namespace weldnn {

// What the host may do with a tensor. Graphs may always read and write it.
struct TensorUsage {
  bool readable = false;
  bool writable = false;
};

// WebNN's MLTensor. Copies are the same tensor. Its memory is freed once they
// are all gone and no queued work needs it.
class DeviceTensor {
 public:
  const TensorType& type() const;
  TensorUsage usage() const;
  bool is_constant() const;

 private:
  friend class Timeline;
  struct State;
  explicit DeviceTensor(std::shared_ptr<State> state)
      : state_(std::move(state)) {}

  std::shared_ptr<State> state_;
};

using NamedDeviceTensors = std::map<std::string, DeviceTensor>;

}  // namespace weldnn

#endif  // WELDNN_DEVICE_TENSOR_H_
