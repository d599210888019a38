// XXH3 hashes. They tell damage and change, but not forgery.

#ifndef WELDNN_RUNTIME_CHECKSUM_H_
#define WELDNN_RUNTIME_CHECKSUM_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/types/span.h"

namespace weldnn {

// Of `parts`, one after another.
uint64_t Checksum(absl::Span<const std::string_view> parts);

// 128 bits, as 32 hexadecimal digits.
std::string Fingerprint(std::string_view bytes);

}  // namespace weldnn

#endif  // WELDNN_RUNTIME_CHECKSUM_H_
