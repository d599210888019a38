// The elements of each data type: their range, and their form in memory.

#ifndef WELDNN_BASE_ELEMENT_H_
#define WELDNN_BASE_ELEMENT_H_

#include <cstdint>

#include "weldnn/data_type.h"
#include "weldnn/number.h"

namespace weldnn {

// The ends of a type's range; the infinities for floating-point types.
Number Lowest(DataType type);
Number Highest(DataType type);

// `data` needs no alignment. Writing casts `value` to `type` first.
Number ReadElement(DataType type, const void* data, int64_t index);
void WriteElement(DataType type, void* data, int64_t index, Number value);

}  // namespace weldnn

#endif  // WELDNN_BASE_ELEMENT_H_
