// The runs of operators that passes look for, which chance seldom lines up.
// Each is sometimes bent a little, so that it must not be taken for its kind.

#ifndef WELDNN_TESTS_RANDOM_PATTERNS_H_
#define WELDNN_TESTS_RANDOM_PATTERNS_H_

#include "tests/random/draft.h"

namespace weldnn::test {

ValueId AnyPattern(Draft& d, ValueId x);

}  // namespace weldnn::test

#endif  // WELDNN_TESTS_RANDOM_PATTERNS_H_
