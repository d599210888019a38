// XXH3 hashes. They tell damage and change, but not forgery.

#ifndef WELDNN_RUNTIME_CHECKSUM_H_
#define WELDNN_RUNTIME_CHECKSUM_H_

#include <array>
#include <cstdint>
#include <string_view>

#include "absl/types/span.h"

namespace weldnn {

// Of `parts`, one after another.
uint64_t Checksum(absl::Span<const std::string_view> parts);

// 128 bits, the high half first.
std::array<uint64_t, 2> Fingerprint(std::string_view bytes);

}  // namespace weldnn

#endif  // WELDNN_RUNTIME_CHECKSUM_H_
