// The operator methods of MLGraphBuilder: the specification's, and those of the
// proposal for dynamic shapes. The latter are no operators of a Graph. Once
// sizes are formulas, each comes to some that are.

#ifndef WELDNN_API_DYNAMIC_METHODS_H_
#define WELDNN_API_DYNAMIC_METHODS_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "ops/op_table.h"

namespace weldnn::dynamic {

// `op` is the operator that it comes to.
struct Method : OpInfo {
  enum class Kind : uint8_t {
    kOrdinary,
    // Its operands after the first are the attributes of `op` of their names.
    kMirror,
    kShape,
    kRange,
    kModulusFloor,
    kModulusTruncate,
    kSqueeze,
    kUnsqueeze,
    kReshapeTo2d,
  };

  // Such as "reshapeDynamic [heads]".
  std::string Describe(std::string_view label) const;

  Kind kind = Kind::kOrdinary;
};

absl::Span<const Method> Methods();
absl::StatusOr<const Method*> FindMethod(std::string_view name);
// The ordinary one, of an operator that WebNN has.
const Method& MethodOf(Op op);

}  // namespace weldnn::dynamic

#endif  // WELDNN_API_DYNAMIC_METHODS_H_
