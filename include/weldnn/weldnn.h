// All of WeldNN's public C++ API, which docs/api.md describes.

#ifndef WELDNN_WELDNN_H_
#define WELDNN_WELDNN_H_

// IWYU pragma: begin_exports
#include "absl/strings/str_cat.h"
#include "weldnn/builder.h"
#include "weldnn/context.h"
#include "weldnn/graph_json.h"
#include "weldnn/normalization.h"
#include "weldnn/npy.h"
#include "weldnn/offline.h"
#include "weldnn/onnx.h"
#include "weldnn/session.h"
#include "weldnn/status.h"
#include "weldnn/support_limits.h"
#include "weldnn/tensor.h"
// IWYU pragma: end_exports

#endif  // WELDNN_WELDNN_H_
