// Convolutions and pools of volumes, in operators on images. They keep the
// channels last, as the compiler does, so the transposes between layers cancel.

#ifndef WELDNN_FORMATS_ONNX_CONVERTERS_IMAGES_VOLUMES_H_
#define WELDNN_FORMATS_ONNX_CONVERTERS_IMAGES_VOLUMES_H_

#include "formats/onnx/converters/converters.h"
#include "formats/onnx/converters/images/window.h"

namespace weldnn::onnx {

Operand ChannelsLast(NodeView& node, Operand x);
Operand ChannelsFirst(NodeView& node, Operand x);

Outputs VolumeConv(NodeView& node, const Window& window);
// `attributes` are those for the height and the width, and `extra` is the
// depth's output padding.
Outputs VolumeConvTranspose(NodeView& node, WindowAxis depth, int64_t extra,
                            Attributes attributes);

// Whether each tap can be a slice of the input itself, which suits any layout.
bool IsSmall(const Window& window);
Operand MaxOfSlices(NodeView& node, const Window& window);

}  // namespace weldnn::onnx

#endif  // WELDNN_FORMATS_ONNX_CONVERTERS_IMAGES_VOLUMES_H_
