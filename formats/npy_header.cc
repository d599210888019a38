#include "formats/npy_header.h"

#include <charconv>
#include <cstring>
#include <iterator>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "base/arithmetic.h"
#include "base/status.h"
#include "formats/file_kind.h"

namespace weldnn {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr int kVersionBytes = 2;
// All that version 1 can hold. An array of plain numbers needs some 200.
constexpr uint32_t kMaxHeaderBytes = 65535;

// Each of these skips white space, and moves `text` past what it accepts.

bool Accept(std::string_view& text, std::string_view token) {
  text = absl::StripLeadingAsciiWhitespace(text);
  return absl::ConsumePrefix(&text, token);
}

bool ParseString(std::string_view& text, std::string& value) {
  for (std::string_view quote : {"'", "\""}) {
    if (!Accept(text, quote)) continue;
    const size_t length = text.find(quote);
    if (length == std::string_view::npos) return false;
    value = text.substr(0, length);
    text.remove_prefix(length + 1);
    return true;
  }
  return false;
}

bool ParseBool(std::string_view& text, bool& value) {
  value = Accept(text, "True");
  return value || Accept(text, "False");
}

// Items between brackets, separated and maybe followed by commas.
template <typename ParseItem>
bool ParseList(std::string_view& text, std::string_view open,
               std::string_view close, ParseItem parse_item) {
  if (!Accept(text, open)) return false;
  while (!Accept(text, close)) {
    if (!parse_item()) return false;
    if (!Accept(text, ",")) return Accept(text, close);
  }
  return true;
}

bool ParseShape(std::string_view& text, Shape& shape) {
  return ParseList(text, "(", ")", [&] {
    const auto [end, error] = std::from_chars(
        text.data(), text.data() + text.size(), shape.emplace_back());
    text.remove_prefix(end - text.data());
    Accept(text, "L");  // Python 2's long integers.
    return error == std::errc();
  });
}

absl::StatusOr<NpyHeader> ParseDictionary(std::string_view text) {
  NpyHeader header;
  std::set<std::string> keys;
  bool has_fields = false;
  const bool parsed = ParseList(text, "{", "}", [&] {
    std::string key;
    if (!ParseString(text, key) || !Accept(text, ":")) return false;
    if (!keys.insert(key).second) return false;
    if (key == "shape") return ParseShape(text, header.shape);
    if (key == "fortran_order") return ParseBool(text, header.fortran_order);
    if (key != "descr") return false;
    has_fields = Accept(text, "[");
    return !has_fields && ParseString(text, header.descr);
  });
  if (has_fields) {
    return Invalid("holds a structured array, but must hold plain numbers");
  }
  if (!parsed || keys.size() != 3 ||
      !absl::StripAsciiWhitespace(text).empty()) {
    return Invalid(
        "the header is damaged: it must be a dictionary of descr, "
        "fortran_order and shape");
  }
  return header;
}

}  // namespace

absl::StatusOr<NpyHeader> ParseNpyHeader(std::string_view file) {
  if (file.starts_with("PK\x03\x04")) {
    return Invalid(
        "is a zip archive, such as an .npz or a PyTorch file, not a .npy "
        "file; save the one array with numpy.save");
  }
  WELDNN_RETURN_IF_ERROR(CheckIsNoLfsPointer(file));
  if (!file.starts_with(kMagic)) {
    return Invalid("is not a .npy file: it does not start with \\x93NUMPY");
  }
  const auto cut_short = [] {
    return Invalid("the file is cut short within its header");
  };
  size_t start = kMagic.size() + kVersionBytes;
  if (file.size() < start) return cut_short();
  const int major = static_cast<uint8_t>(file[start - 2]);
  const int minor = static_cast<uint8_t>(file[start - 1]);
  if (major < 1 || major > 3 || minor != 0) {
    return Invalid("has .npy format version ", major, ".", minor,
                   ", but only 1.0, 2.0 and 3.0 are known");
  }

  const size_t length_bytes = major == 1 ? 2 : 4;
  if (file.size() < start + length_bytes) return cut_short();
  uint32_t length = 0;
  std::memcpy(&length, &file[start], length_bytes);
  start += length_bytes;
  if (length > kMaxHeaderBytes) {
    return Invalid("has a header of ", length, " bytes, but the limit is ",
                   kMaxHeaderBytes);
  }
  if (file.size() < start + length) return cut_short();

  WELDNN_ASSIGN_OR_RETURN(NpyHeader header,
                          ParseDictionary(file.substr(start, length)));
  header.data_offset = static_cast<int64_t>(start + length);
  return header;
}

std::string FormatNpyHeader(std::string_view descr, const Shape& shape) {
  std::string text = absl::StrCat(
      "{'descr': '", descr, "', 'fortran_order': False, 'shape': (",
      absl::StrJoin(shape, ", "), shape.size() == 1 ? "," : "", "), }");
  constexpr int64_t kStart = kMagic.size() + kVersionBytes + 2;
  const int64_t length = RoundUp(kStart + std::ssize(text) + 1, 64) - kStart;
  text.resize(length - 1, ' ');
  const std::string version_and_length = {1, 0, static_cast<char>(length),
                                          static_cast<char>(length >> 8)};
  return absl::StrCat(kMagic, version_and_length, text, "\n");
}

}  // namespace weldnn
