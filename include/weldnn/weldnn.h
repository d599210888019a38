// All of WeldNN's public C++ API, which docs/api.md describes.

#ifndef WELDNN_WELDNN_H_
#define WELDNN_WELDNN_H_

// IWYU pragma: begin_exports
#include "api/context.h"
#include "api/normalization.h"
#include "api/offline.h"
#include "base/status.h"
#include "base/tensor.h"
#include "formats/graph_json.h"
#include "formats/npy.h"
#include "formats/onnx/import.h"
#include "graph/builder.h"
// IWYU pragma: end_exports

#endif  // WELDNN_WELDNN_H_
