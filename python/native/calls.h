// The module's functions. weldnn/_native.pyi says what each takes and gives.

#ifndef WELDNN_PYTHON_NATIVE_CALLS_H_
#define WELDNN_PYTHON_NATIVE_CALLS_H_

#include "python/native/objects.h"

namespace weldnn::python {

Ref OpenSession(Arguments arguments);
Ref DescribeSession(Arguments arguments);
Ref RunSession(Arguments arguments);
Ref ProfileSession(Arguments arguments);
Ref CountCompiles(Arguments arguments);
Ref DrawSession(Arguments arguments);

Ref CreateBuilder(Arguments arguments);
Ref DeclareDim(Arguments arguments);
Ref AddInput(Arguments arguments);
Ref AddConstant(Arguments arguments);
Ref AddOperator(Arguments arguments);
Ref BuildGraph(Arguments arguments);
Ref ReadGraph(Arguments arguments);
Ref SaveGraph(Arguments arguments);

}  // namespace weldnn::python

#endif  // WELDNN_PYTHON_NATIVE_CALLS_H_
