// Spares a language model the logits that nobody samples from.

#ifndef WELDNN_FORMATS_ONNX_LAST_POSITION_H_
#define WELDNN_FORMATS_ONNX_LAST_POSITION_H_

#include <string>

#include "formats/onnx/model.h"

namespace weldnn::onnx {

// Has the product that ends in `output`, of [batch, sequence, tokens], take
// only the last position. A graph that ends in another way stays as it is.
void KeepLastPosition(ModelDef& model, const std::string& output);

}  // namespace weldnn::onnx

#endif  // WELDNN_FORMATS_ONNX_LAST_POSITION_H_
