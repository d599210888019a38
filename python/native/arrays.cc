#include "python/native/arrays.h"

#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#include <numpy/arrayobject.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>
#include <vector>

#include "base/room.h"
#include "base/status.h"
#include "base/strides.h"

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

// In bytes. None unless the elements lie in a room.
std::vector<int64_t> StridesInRoom(const Contents& elements) {
  const std::shared_ptr<Room> room = Room::Of(elements);
  if (!room) return {};
  Shape shape(elements.shape.begin(), elements.shape.end());
  shape.end()[-2] = room->capacity();
  std::vector<int64_t> strides = RowMajorStrides(shape);
  for (int64_t& stride : strides) stride *= BitWidth(elements.data_type) / 8;
  return strides;
}

// Of the room whose first rows the array shows, if any.
std::optional<int64_t> BytesOfRoom(PyArrayObject* array, DataType type) {
  PyObject* base = PyArray_BASE(array);
  while (base != nullptr && PyArray_Check(base))
    base = PyArray_BASE(reinterpret_cast<PyArrayObject*>(base));
  if (!Wraps<Buffer>(base) || !PyArray_ISNOTSWAPPED(array)) return std::nullopt;
  const int64_t bytes = Unwrap<Buffer>(base).size();
  const auto rank = static_cast<size_t>(PyArray_NDIM(array));
  const std::vector<int64_t> strides = StridesInRoom(
      {type, {PyArray_DIMS(array), rank}, PyArray_DATA(array), bytes});
  if (strides.empty() ||
      strides != absl::Span<const int64_t>(PyArray_STRIDES(array), rank))
    return std::nullopt;
  return bytes;
}

// To NumPy any byte but 0 is true, and Pillow's masks have 255.
bool HoldsOnlyBits(PyArrayObject* array) {
  const auto* bytes = static_cast<const uint8_t*>(PyArray_DATA(array));
  return std::reduce(bytes, bytes + PyArray_NBYTES(array), uint8_t{0},
                     std::bit_or<uint8_t>()) <= 1;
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
  // long and long long are two types to NumPy. It is asked only about integers,
  // since it cannot look up every type by its number.
  const int given = PyArray_TYPE(array);
  const bool has_type =
      given == wanted || (given > NPY_BOOL && given <= NPY_ULONGLONG &&
                          PyArray_EquivTypenums(given, wanted) != 0);
  const std::optional<int64_t> room =
      has_type && may_have_room ? BytesOfRoom(array, type) : std::nullopt;
  if (!room && (!has_type || !PyArray_ISCARRAY_RO(array))) return std::nullopt;
  if (is_bool && !room && !HoldsOnlyBits(array)) return std::nullopt;
  const npy_intp* sizes = PyArray_DIMS(array);
  return HeldArray{Share(object),
                   {sizes, sizes + PyArray_NDIM(array)},
                   PyArray_DATA(array),
                   room.value_or(PyArray_NBYTES(array))};
}

Ref ToArray(Tensor tensor, bool is_bool) {
  std::vector<int64_t> strides = StridesInRoom(Contents::Of(tensor));
  auto& [type, data] = tensor;
  Ref array =
      Own(PyArray_New(&PyArray_Type, type.rank(), type.shape.data(),
                      NumPyType(type.data_type, is_bool),
                      strides.empty() ? nullptr : strides.data(),
                      data.mutable_data(), 0, NPY_ARRAY_CARRAY, nullptr));
  // For an empty tensor, which has no memory, NumPy has made its own.
  if (data.data() == nullptr) return array;
  if (PyArray_SetBaseObject(reinterpret_cast<PyArrayObject*>(array.get()),
                            Wrap(std::move(data)).release()) < 0)
    throw Raised();
  return array;
}

}  // namespace weldnn::python
