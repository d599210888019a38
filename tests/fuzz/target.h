// What each fuzz target defines, and what they share.

#ifndef WELDNN_TESTS_FUZZ_TARGET_H_
#define WELDNN_TESTS_FUZZ_TARGET_H_

#include <filesystem>
#include <string_view>

#include "absl/status/status.h"

namespace weldnn::fuzz {

// Gives `bytes` to the target's reader, and returns its verdict. Ends the
// process if the reader has accepted them but made something unsound.
absl::Status Read(std::string_view bytes);

// Puts `bytes` in a file, in place of the last call's. Its folder is this
// process's own, and also has 64 bytes of weights in "sobel.bin".
const std::filesystem::path& Save(std::string_view bytes);

}  // namespace weldnn::fuzz

#endif  // WELDNN_TESTS_FUZZ_TARGET_H_
