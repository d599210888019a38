// Finds out when a gather or a scatter is given an index out of range. ONNX
// calls that an error, but WebNN's operators clamp it. So the graph gets one
// more output, with the least and the greatest of each node's indices.

#ifndef WELDNN_FORMATS_ONNX_INDEX_RANGES_H_
#define WELDNN_FORMATS_ONNX_INDEX_RANGES_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "base/dim.h"
#include "weldnn/builder.h"

namespace weldnn::onnx {

inline constexpr std::string_view kIndexRanges = "weldnn: index ranges";

// Indices that only a run will know, which must fit `sizes`, each in turn.
struct RunTimeIndices {
  std::string place;
  Operand indices;
  Dims sizes;
  // Instead, these are numbers that the graph takes to be 0. If one is not, its
  // results are void, and the call needs a graph that was made with no guesses.
  bool is_guess = false;
  // If it is set, these are the lengths or positions in the input of that name,
  // which do not count from the end: none may be negative.
  std::string_view input;
};

class Emitter;

// The int64 tensor for that output. There must be some `uses`.
Operand EmitIndexRanges(Emitter& emitter,
                        const std::vector<RunTimeIndices>& uses);

// `ranges` are that tensor's elements, in a call of `sizes`. A wrong guess is
// kFailedPrecondition.
absl::Status CheckIndexRanges(const std::vector<RunTimeIndices>& uses,
                              const int64_t* ranges, const Sizes& sizes);

}  // namespace weldnn::onnx

#endif  // WELDNN_FORMATS_ONNX_INDEX_RANGES_H_
