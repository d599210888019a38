#include "python/native/arrays.h"

#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#include <numpy/arrayobject.h>

#include <utility>

#include "base/status.h"

namespace weldnn::python {
namespace {

int NumPyType(DataType type, bool is_bool) {
  switch (type) {
    case DataType::kFloat32:
      return NPY_FLOAT32;
    case DataType::kFloat16:
      return NPY_FLOAT16;
    case DataType::kInt32:
      return NPY_INT32;
    case DataType::kUint32:
      return NPY_UINT32;
    case DataType::kInt64:
      return NPY_INT64;
    case DataType::kUint64:
      return NPY_UINT64;
    case DataType::kInt8:
      return NPY_INT8;
    case DataType::kUint8:
      return is_bool ? NPY_BOOL : NPY_UINT8;
    case DataType::kFloat64:
      return NPY_FLOAT64;
    case DataType::kInt16:
      return NPY_INT16;
    case DataType::kUint16:
      return NPY_UINT16;
    case DataType::kBFloat16:
    case DataType::kInt4:
    case DataType::kUint4:
      break;
  }
  Raise(absl::UnimplementedError(absl::StrCat(
      "NumPy has no ", type, ", so no input or output can be of it")));
}

}  // namespace

void ImportNumPy() {
  if (_import_array() < 0) throw Raised();
}

std::optional<HeldArray> Hold(PyObject* object, DataType type, bool is_bool) {
  const int wanted = NumPyType(type, is_bool);
  if (!PyArray_Check(object)) return std::nullopt;
  auto* array = reinterpret_cast<PyArrayObject*>(object);
  // long and long long are two types to NumPy.
  const bool has_type = PyArray_TYPE(array) == wanted ||
                        PyArray_EquivTypenums(PyArray_TYPE(array), wanted) != 0;
  if (!has_type || !PyArray_ISCARRAY_RO(array)) return std::nullopt;
  const npy_intp* sizes = PyArray_DIMS(array);
  return HeldArray{Share(object),
                   {sizes, sizes + PyArray_NDIM(array)},
                   PyArray_DATA(array),
                   PyArray_NBYTES(array)};
}

Ref ToArray(Tensor tensor, bool is_bool) {
  auto& [type, data] = tensor;
  Ref array = Own(PyArray_SimpleNewFromData(type.rank(), type.shape.data(),
                                            NumPyType(type.data_type, is_bool),
                                            data.mutable_data()));
  // For an empty tensor, which has no memory, NumPy has made its own.
  if (data.data() == nullptr) return array;
  if (PyArray_SetBaseObject(reinterpret_cast<PyArrayObject*>(array.get()),
                            Wrap(std::move(data)).release()) < 0)
    throw Raised();
  return array;
}

}  // namespace weldnn::python
