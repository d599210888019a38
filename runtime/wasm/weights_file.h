// weights.bin. It holds the constants as they lie in memory, but for the 8-bit
// weights that kernels multiply as int16: those are bytes until they are
// loaded.

#ifndef WELDNN_RUNTIME_WASM_WEIGHTS_FILE_H_
#define WELDNN_RUNTIME_WASM_WEIGHTS_FILE_H_

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/wasm/layout.h"

namespace weldnn::wasm {

struct WeightsFile {
  // `count` bytes of the file, from `offset` on. Each stands for an int16 that
  // is `bias` more.
  struct Narrowed {
    int64_t offset;
    int64_t count;
    int64_t bias;
  };

  explicit WeightsFile(const Layout& layout);
  WeightsFile(const WeightsFile&) = delete;
  WeightsFile& operator=(const WeightsFile&) = delete;

  std::vector<std::string_view> parts;
  std::vector<Narrowed> narrowed;

 private:
  std::deque<std::string> bytes_;  // What the narrowed `parts` refer to.
};

}  // namespace weldnn::wasm

#endif  // WELDNN_RUNTIME_WASM_WEIGHTS_FILE_H_
