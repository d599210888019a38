#include "runtime/wasm/weights_file.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>

namespace weldnn::wasm {
namespace {

// Less is not worth a line of the plan.
constexpr size_t kLeastNarrowedBytes = 1024;

int Int16At(std::string_view bytes, size_t index) {
  int16_t number;
  std::memcpy(&number, bytes.data() + sizeof(number) * index, sizeof(number));
  return number;
}

// Reads the bytes as int16, and gives the least if all are within 255 of it.
// Narrowing them then loses nothing, whatever their real type is.
std::optional<int> BiasOf(std::string_view bytes) {
  if (bytes.size() < kLeastNarrowedBytes || bytes.size() % 2 != 0)
    return std::nullopt;
  int least = INT16_MAX;
  int most = INT16_MIN;
  for (size_t i = 0; i < bytes.size() / 2; ++i) {
    least = std::min(least, Int16At(bytes, i));
    most = std::max(most, Int16At(bytes, i));
    if (most - least > UINT8_MAX) return std::nullopt;
  }
  return least;
}

}  // namespace

WeightsFile::WeightsFile(const Layout& layout) {
  static constexpr std::array<char, Buffer::kAlignment> kZeros = {};
  int64_t offset = 0;
  const auto add = [&](std::string_view part) {
    offset += std::ssize(parts.emplace_back(part));
  };
  for (const std::string_view constant : layout.constants) {
    if (const std::optional<int> bias = BiasOf(constant)) {
      std::string& bytes = bytes_.emplace_back(constant.size() / 2, 0);
      for (size_t i = 0; i < bytes.size(); ++i)
        bytes[i] = static_cast<char>(Int16At(constant, i) - *bias);
      narrowed.push_back({offset, std::ssize(bytes), *bias});
      add(bytes);
    } else {
      add(constant);
    }
    add({kZeros.data(), -constant.size() % Buffer::kAlignment});
  }
}

}  // namespace weldnn::wasm
