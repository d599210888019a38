#include "python/native/arrays.h"

#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#include <numpy/arrayobject.h>

#include <algorithm>
#include <utility>
#include <vector>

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

// That whose first rows the array shows, if any.
std::shared_ptr<Room> RoomOf(PyArrayObject* array) {
  PyObject* base = PyArray_BASE(array);
  while (base != nullptr && PyArray_Check(base))
    base = PyArray_BASE(reinterpret_cast<PyArrayObject*>(base));
  if (!Wraps<std::shared_ptr<Room>>(base)) return nullptr;
  const std::shared_ptr<Room>& room = Unwrap<std::shared_ptr<Room>>(base);
  const auto rank = static_cast<size_t>(PyArray_NDIM(array));
  const bool shows =
      PyArray_DATA(array) == room->memory().data() && PyArray_SIZE(array) > 0 &&
      PyArray_ISNOTSWAPPED(array) && rank > 0 &&
      std::ranges::equal(
          room->Strides({PyArray_DIMS(array), rank},
                        PyArray_NBYTES(array) / PyArray_SIZE(array)),
          absl::Span(PyArray_STRIDES(array), rank));
  return shows ? room : nullptr;
}

}  // namespace

void ImportNumPy() {
  if (_import_array() < 0) throw Raised();
}

std::optional<HeldArray> Hold(PyObject* object, DataType type, bool is_bool,
                              bool may_have_room) {
  const int wanted = NumPyType(type, is_bool);
  if (!PyArray_Check(object)) return std::nullopt;
  auto* array = reinterpret_cast<PyArrayObject*>(object);
  // long and long long are two types to NumPy.
  const bool has_type = PyArray_TYPE(array) == wanted ||
                        PyArray_EquivTypenums(PyArray_TYPE(array), wanted) != 0;
  std::shared_ptr<Room> room =
      has_type && may_have_room ? RoomOf(array) : nullptr;
  if (!room && (!has_type || !PyArray_ISCARRAY_RO(array))) return std::nullopt;
  const npy_intp* sizes = PyArray_DIMS(array);
  return HeldArray{Share(object),
                   {sizes, sizes + PyArray_NDIM(array)},
                   PyArray_DATA(array),
                   PyArray_NBYTES(array),
                   std::move(room)};
}

Ref ToArray(Tensor tensor, bool is_bool, std::shared_ptr<Room> room) {
  auto& [type, data] = tensor;
  std::vector<int64_t> strides;
  if (room) strides = room->Strides(type.shape, BitWidth(type.data_type) / 8);
  Ref array = Own(PyArray_New(
      &PyArray_Type, type.rank(), type.shape.data(),
      NumPyType(type.data_type, is_bool), room ? strides.data() : nullptr,
      data.mutable_data(), 0, NPY_ARRAY_CARRAY, nullptr));
  // For an empty tensor, which has no memory, NumPy has made its own.
  if (data.data() == nullptr) return array;
  if (PyArray_SetBaseObject(
          reinterpret_cast<PyArrayObject*>(array.get()),
          (room ? Wrap(std::move(room)) : Wrap(std::move(data))).release()) < 0)
    throw Raised();
  return array;
}

}  // namespace weldnn::python
