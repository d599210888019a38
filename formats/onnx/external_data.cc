#include "formats/onnx/external_data.h"

#include <string>

#include "absl/strings/numbers.h"
#include "base/status.h"

namespace weldnn::onnx {
namespace {

absl::StatusOr<int64_t> ByteCount(const NameMap<std::string>& entries,
                                  std::string_view key, int64_t fallback) {
  const auto entry = entries.find(key);
  if (entry == entries.end()) return fallback;
  int64_t count = 0;
  if (!absl::SimpleAtoi(entry->second, &count) || count < 0) {
    return Invalid("external data has the ", key, " '", entry->second,
                   "', which is not a number of bytes");
  }
  return count;
}

}  // namespace

absl::StatusOr<Buffer> ReadExternalData(WeightsFiles& files,
                                        const NameMap<std::string>& entries,
                                        int64_t size) {
  const auto location = entries.find("location");
  if (location == entries.end()) {
    return Invalid("external data has no location");
  }
  WELDNN_ASSIGN_OR_RETURN(int64_t offset, ByteCount(entries, "offset", 0));
  WELDNN_ASSIGN_OR_RETURN(int64_t length, ByteCount(entries, "length", size));
  if (length != size) {
    return Invalid("external data has ", length, " bytes, but its type needs ",
                   size);
  }
  return files.Read(location->second, offset, size);
}

}  // namespace weldnn::onnx
