#include "weldnn/npy.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "base/element.h"
#include "base/file.h"
#include "base/out_of_memory.h"
#include "base/status.h"
#include "base/strides.h"
#include "formats/npy_header.h"

namespace weldnn {
namespace {

static_assert(std::endian::native == std::endian::little);

char KindOf(DataType type) {
  if (IsFloat(type)) return 'f';
  return IsSigned(type) ? 'i' : 'u';
}

// Sets the kind and the size from a type such as "<f4".
absl::Status ParseElementType(std::string_view descr, NpyArray& array) {
  std::string_view rest = descr;
  if (rest.find_first_of("<>|=") == 0) rest.remove_prefix(1);
  array.kind = rest.empty() ? '?' : rest[0];
  int& bytes = array.element_bytes;
  if (!rest.empty() && absl::SimpleAtoi(rest.substr(1), &bytes) &&
      (bytes == 1 || bytes == 2 || bytes == 4 || bytes == 8)) {
    if (array.kind == 'i' || array.kind == 'u' ||
        array.kind == (bytes == 1 ? 'b' : 'f')) {
      return absl::OkStatus();
    }
  }
  const std::string name = [&]() -> std::string {
    switch (array.kind) {
      case 'c':
        return "complex numbers";
      case 'f':
        return "extended-precision floats";
      case 'O':
        return "pickled Python objects";
      case 'S':
      case 'U':
        return "strings";
      case 'M':
      case 'm':
        return "dates or times";
      default:
        return "elements of an unknown type";
    }
  }();
  return Invalid("holds ", name, " ('", absl::CHexEscape(descr),
                 "'), but must hold booleans, integers, or floats of up to 64 "
                 "bits");
}

// Copies the elements into row-major order and little-endian bytes.
absl::StatusOr<Buffer> Normalize(const NpyArray& array, bool fortran_order,
                                 bool big_endian) {
  const Shape& shape = array.shape;
  std::vector<int64_t> strides = RowMajorStrides(shape);
  if (fortran_order) {
    strides = RowMajorStrides(Shape(shape.rbegin(), shape.rend()));
    std::ranges::reverse(strides);
  }
  WELDNN_ASSIGN_OR_RETURN(Buffer result, Buffer::Allocate(array.data.size()));
  const int bytes = array.element_bytes;
  for (int64_t i = 0; i * bytes < result.size(); ++i) {
    int64_t source = 0;
    int64_t rest = i;
    for (size_t axis = shape.size(); axis-- > 0; rest /= shape[axis]) {
      source += rest % shape[axis] * strides[axis];
    }
    std::byte* element = result.mutable_data() + i * bytes;
    std::memcpy(element, array.data.data() + source * bytes, bytes);
    if (big_endian) std::reverse(element, element + bytes);
  }
  return result;
}

absl::StatusOr<NpyArray> Parse(const Buffer& file) {
  WELDNN_ASSIGN_OR_RETURN(const NpyHeader header, ParseNpyHeader(AsText(file)));
  NpyArray array = {.shape = header.shape};
  WELDNN_RETURN_IF_ERROR(ParseElementType(header.descr, array));
  // An ONNX model may take an array without elements, such as a first key
  // cache.
  Shape filled = array.shape;
  std::ranges::replace(filled, 0, 1);
  if (!CheckLimits({DataType::kUint8, filled}).ok()) {
    return Invalid("has shape ", ToString(array.shape), ", but a tensor has ",
                   "at most ", kMaxRank, " dimensions, each at most ",
                   kMaxDimension, ", and at most ", kMaxTensorBytes >> 30,
                   " GiB");
  }

  const int64_t needed = ElementCount(array.shape) * array.element_bytes;
  const int64_t present = file.size() - header.data_offset;
  // NumPy, too, ignores whatever follows the first array.
  if (present < needed) {
    return Invalid("the file is cut short: it has ", present,
                   " bytes of data, but ", array.type_name(),
                   ToString(array.shape), " needs ", needed);
  }
  array.data = file.Slice(header.data_offset, needed);

  const bool big_endian = header.descr.starts_with('>');
  if (header.fortran_order || big_endian ||
      header.data_offset % array.element_bytes != 0) {
    WELDNN_ASSIGN_OR_RETURN(array.data,
                            Normalize(array, header.fortran_order, big_endian));
  }
  return array;
}

Number ElementOf(const NpyArray& array, int64_t index) {
  const int bytes = array.element_bytes;
  uint64_t bits = 0;
  std::memcpy(&bits, array.data.data() + index * bytes, bytes);
  if (array.kind == 'i') {
    const int spare = 64 - 8 * bytes;
    return static_cast<int64_t>(bits << spare) >> spare;
  }
  if (array.kind == 'b') return bits != 0 ? 1 : 0;
  if (array.kind != 'f') return bits;
  if (bytes == 8) return std::bit_cast<double>(bits);
  return ReadElement(bytes == 4 ? DataType::kFloat32 : DataType::kFloat16,
                     &bits, 0);
}

// Whether `stored` is `value`, give or take a float's rounding.
bool Fits(Number value, Number stored) {
  if (stored.is_float()) {
    return std::isinf(stored.As<double>()) == std::isinf(value.As<double>());
  }
  return stored.As<__int128>() == value.As<__int128>();
}

absl::StatusOr<Tensor> Convert(const NpyArray& array, DataType data_type) {
  const TensorType type = {data_type, array.shape};
  // To NumPy any byte but 0 is true, and Pillow's masks have 255.
  const auto is_bit = [](char byte) { return byte == 0 || byte == 1; };
  if (array.type_name() == Name(data_type) ||
      (array.kind == 'b' && data_type == DataType::kUint8 &&
       std::ranges::all_of(AsText(array.data), is_bit))) {
    return Tensor{type, array.data};
  }
  if (array.kind == 'f' && !IsFloat(data_type)) {
    return Invalid("holds ", array.type_name(), " elements, but ", data_type,
                   " needs integers");
  }
  WELDNN_ASSIGN_OR_RETURN(Tensor tensor, Tensor::Zeros(type));
  const int64_t count = type.element_count();
  for (int64_t i = 0; i < count; ++i) {
    const Number value = ElementOf(array, i);
    tensor.Set(i, value);
    if (!Fits(value, tensor.Get(i))) {
      return Invalid("element ", i, " is the ", array.type_name(), " ",
                     value.ToString(), ", which is beyond the range of ",
                     data_type);
    }
  }
  return tensor;
}

absl::Status Write(const std::filesystem::path& path, const Tensor& tensor) {
  const DataType type = tensor.type.data_type;
  // NumPy has neither.
  if (BitWidth(type) == 4 || type == DataType::kBFloat16) {
    const DataType written = IsFloat(type)    ? DataType::kFloat32
                             : IsSigned(type) ? DataType::kInt8
                                              : DataType::kUint8;
    WELDNN_ASSIGN_OR_RETURN(Tensor wide,
                            Tensor::Zeros({written, tensor.type.shape}));
    for (int64_t i = wide.type.element_count() - 1; i >= 0; --i)
      wide.Set(i, tensor.Get(i));
    return Write(path, wide);
  }
  const int bytes = BitWidth(type) / 8;
  const std::string descr = {bytes == 1 ? '|' : '<', KindOf(type),
                             static_cast<char>('0' + bytes)};
  return WriteFile(
      path, {FormatNpyHeader(descr, tensor.type.shape), AsText(tensor.data)});
}

}  // namespace

std::string NpyArray::type_name() const {
  if (kind == 'b') return "bool";
  if (kind == 'f') return absl::StrCat("float", 8 * element_bytes);
  return absl::StrCat(kind == 'u' ? "uint" : "int", 8 * element_bytes);
}

absl::StatusOr<NpyArray> ReadNpy(const std::filesystem::path& path) {
  return CatchOutOfMemory([&]() -> absl::StatusOr<NpyArray> {
    WELDNN_ASSIGN_OR_RETURN(const Buffer file, MapFile(path));
    absl::StatusOr<NpyArray> array = Parse(file);
    if (!array.ok()) return At(path.string(), array.status());
    return array;
  });
}

absl::StatusOr<Tensor> ToTensor(const NpyArray& array, DataType data_type) {
  return CatchOutOfMemory([&] { return Convert(array, data_type); });
}

absl::Status WriteNpy(const std::filesystem::path& path, const Tensor& tensor) {
  return CatchOutOfMemory([&] { return Write(path, tensor); });
}

}  // namespace weldnn
