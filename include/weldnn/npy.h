// NumPy's .npy files.

#ifndef WELDNN_NPY_H_
#define WELDNN_NPY_H_

#include <filesystem>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "weldnn/buffer.h"
#include "weldnn/tensor.h"

namespace weldnn {

// An array of booleans, integers or floats, which may be of a type that WebNN
// lacks.
struct NpyArray {
  char kind;  // NumPy's letter: 'b', 'i', 'u' or 'f'.
  int element_bytes;
  Shape shape;
  Buffer data;  // Row-major, little-endian, and aligned to its elements.

  // NumPy's name for the elements, such as "float64".
  std::string type_name() const;
};

// Reads versions 1 to 3, in either axis order and either byte order.
absl::StatusOr<NpyArray> ReadNpy(const std::filesystem::path& path);

// Shares the elements if they are of `data_type` already, as bool is of uint8.
// Otherwise rounds them to a floating-point type, or copies integers to an
// integer type. An element beyond the type's range is an error, and so are
// floats for an integer type.
absl::StatusOr<Tensor> ToTensor(const NpyArray& array, DataType data_type);

// NumPy has no 4-bit types, so those are widened to 8 bits.
absl::Status WriteNpy(const std::filesystem::path& path, const Tensor& tensor);

}  // namespace weldnn

#endif  // WELDNN_NPY_H_
