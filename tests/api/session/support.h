// The models and tensors that the tests of sessions share.

#ifndef WELDNN_TESTS_API_SESSION_SUPPORT_H_
#define WELDNN_TESTS_API_SESSION_SUPPORT_H_

#include <string>
#include <vector>

#include "tests/formats/onnx/models.h"
#include "weldnn/weldnn.h"

namespace weldnn {

// Its output is "y".
inline std::string Model(const std::string& graph) {
  return Serialize(
      "ir_version: 8 producer_name: 'tests' opset_import { version: 20 } "
      "metadata_props { key: 'k' value: 'v' } graph { name: 'g' " +
      graph + " output { name: 'y' } }");
}

inline Buffer BytesOf(const std::string& text) {
  return Buffer::CopyOf(text.data(), std::ssize(text)).value();
}

// The numbers repeat to fill it.
inline Tensor Filled(const TensorType& type,
                     const std::vector<double>& numbers = {1}) {
  Tensor tensor = Tensor::Zeros(type).value();
  for (int64_t i = 0; i < type.element_count(); ++i)
    tensor.Set(i, numbers[i % numbers.size()]);
  return tensor;
}

// Such as "[2] 1 3".
inline std::string Text(const Tensor& tensor) {
  std::string text = ToString(tensor.type.shape);
  for (int64_t i = 0; i < tensor.type.element_count(); ++i)
    text += " " + tensor.Get(i).ToString();
  return text;
}

inline std::string Negate() {
  return Input("x", "n,2") + Call("y", "Neg", "x");
}

inline std::string Append() {
  return Input("past", "2,n,1") + Input("new", "2,1,1") +
         Call("y", "Concat", "past,new", {"axis=1"});
}

}  // namespace weldnn

#endif  // WELDNN_TESTS_API_SESSION_SUPPORT_H_
