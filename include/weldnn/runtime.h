// The part of the C++ API that libweldnn_runtime.so has: loading a .weld file,
// and running it, through a Session if its sizes are open.

#ifndef WELDNN_RUNTIME_H_
#define WELDNN_RUNTIME_H_

// IWYU pragma: begin_exports
#include "absl/strings/str_cat.h"
#include "weldnn/context.h"
#include "weldnn/session.h"
#include "weldnn/status.h"
#include "weldnn/tensor.h"
// IWYU pragma: end_exports

#endif  // WELDNN_RUNTIME_H_
