// Nearly every source includes these, and parsing them is most of the time that
// it takes to compile. tools/bazel and tools/lint do that once. A source still
// includes what it uses.

#ifndef WELDNN_TOOLS_PRECOMPILED_H_
#define WELDNN_TOOLS_PRECOMPILED_H_

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <deque>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/types/span.h"

#ifdef WELDNN_FOR_TESTS
#include "gmock/gmock.h"
#endif

#endif  // WELDNN_TOOLS_PRECOMPILED_H_
