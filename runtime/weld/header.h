// How a .weld file begins. docs/weld-files.md describes the whole of it.

#ifndef WELDNN_RUNTIME_WELD_HEADER_H_
#define WELDNN_RUNTIME_WELD_HEADER_H_

#include <array>
#include <bit>
#include <cstdint>

namespace weldnn::weld {

// As in PNG, a transfer as text would change it.
inline constexpr std::array kMagic = {'\x89', 'W',  'E',  'L',
                                      'D',    '\r', '\n', '\x1a'};
// Of those that can be read. A version covers runtime/kernel_abi.h too.
inline constexpr uint32_t kNewestVersion = 3;
// Of the data section, and of each blob in it.
inline constexpr int64_t kAlignment = 64;

struct Header {
  std::array<char, 8> magic = kMagic;
  uint32_t version = 0;
  uint32_t metadata_bytes = 0;  // With the zeros up to the data section.
  uint64_t file_bytes = 0;
  uint64_t metadata_checksum = 0;
};

static_assert(sizeof(Header) == 32 &&
              std::endian::native == std::endian::little);

}  // namespace weldnn::weld

#endif  // WELDNN_RUNTIME_WELD_HEADER_H_
