// How messages speak of names that the user wrote.

#ifndef WELDNN_OPS_SPELLING_H_
#define WELDNN_OPS_SPELLING_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "base/quoted.h"  // IWYU pragma: export

namespace weldnn {

// Such as "a, b or c".
std::string Alternatives(const std::vector<std::string_view>& names);

// Such as `unknown option "stride"; did you mean "strides"?`. If no known name
// is near, lists them, unless they are many.
absl::Status UnknownName(std::string_view what, std::string_view name,
                         const std::vector<std::string_view>& known);

}  // namespace weldnn

#endif  // WELDNN_OPS_SPELLING_H_
