// NumPy's arrays as tensors, and back, with no copy. Only its source sees
// NumPy.

#ifndef WELDNN_PYTHON_NATIVE_ARRAYS_H_
#define WELDNN_PYTHON_NATIVE_ARRAYS_H_

#include <optional>

#include "absl/container/inlined_vector.h"
#include "python/native/objects.h"
#include "weldnn/tensor.h"

namespace weldnn::python {

// Before all else.
void ImportNumPy();

// It keeps the array, so that it can be read without the interpreter's lock.
struct HeldArray {
  Ref array;
  absl::InlinedVector<int64_t, kMaxRank> shape;
  const void* data;
  int64_t bytes;
};

// If it is an array of that type, and dense, row-major and aligned; or, where
// it `may_have_room`, the first rows of a Room. Bools must be 0 or 1.
std::optional<HeldArray> Hold(PyObject* object, DataType type, bool is_bool,
                              bool may_have_room = false);

// The array takes the elements over.
Ref ToArray(Tensor tensor, bool is_bool);

}  // namespace weldnn::python

#endif  // WELDNN_PYTHON_NATIVE_ARRAYS_H_
