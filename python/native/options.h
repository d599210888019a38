// Reads a weldnn.SessionOptions.

#ifndef WELDNN_PYTHON_NATIVE_OPTIONS_H_
#define WELDNN_PYTHON_NATIVE_OPTIONS_H_

#include "python/native/objects.h"
#include "weldnn/context.h"

namespace weldnn::python {

// A cache that cannot be used gets a warning.
CompileOptions ToCompileOptions(PyObject* options);

// For running and compiling. 0 is all the usable CPUs.
int ToThreads(PyObject* options);

int ToMaxPrograms(PyObject* options);

// Whether only the last position of the output "logits" is to be computed.
bool WantsLastLogits(PyObject* options);

}  // namespace weldnn::python

#endif  // WELDNN_PYTHON_NATIVE_OPTIONS_H_
