#include "ops/pooling.h"

#include <cstddef>
#include <cstdint>
#include <string>

#include "base/dim.h"

namespace weldnn {

bool MayBeAllPadding(const Attributes& options, size_t axis,
                     const Dim& extent) {
  const int64_t dilation = options.Ints("dilations")[axis];
  const Dim reach = (options.Sizes("windowDimensions")[axis] - 1) * dilation;
  const Dim before = options.Sizes("padding")[2 * axis];
  Dim after = options.Sizes("padding")[2 * axis + 1];
  if (options.Has("outputSizes") ||
      (options.Has("outputShapeRounding") &&
       options.String("outputShapeRounding") == "ceil")) {
    after += options.Ints("strides")[axis] - 1;
  }
  const bool may_straddle = before != 0 && !IsAtLeast(extent, dilation);
  return may_straddle || !IsAtLeast(reach, before) || !IsAtLeast(reach, after);
}

bool MayGiveZeroForPadding(const Attributes& options, const Dims& input) {
  const std::string& layout = options.String("layout");
  return !options.Bool("emptyIsLowest") &&
         (MayBeAllPadding(options, 0, input[layout.find('h')]) ||
          MayBeAllPadding(options, 1, input[layout.find('w')]));
}

}  // namespace weldnn
