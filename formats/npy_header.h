// What comes before the elements in a .npy file, as numpy.lib.format gives it:
// a magic string, a version, a length, and a Python dictionary such as
//
//   {'descr': '<f4', 'fortran_order': False, 'shape': (1, 3, 224, 224), }

#ifndef WELDNN_FORMATS_NPY_HEADER_H_
#define WELDNN_FORMATS_NPY_HEADER_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "weldnn/tensor_type.h"

namespace weldnn {

struct NpyHeader {
  std::string descr;  // Byte order, kind and size, such as "<f4".
  bool fortran_order = false;
  Shape shape;
  int64_t data_offset = 0;
};

absl::StatusOr<NpyHeader> ParseNpyHeader(std::string_view file);

// In version 1.0, for a row-major array.
std::string FormatNpyHeader(std::string_view descr, const Shape& shape);

}  // namespace weldnn

#endif  // WELDNN_FORMATS_NPY_HEADER_H_
