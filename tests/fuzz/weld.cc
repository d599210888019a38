// The fuzz target for the metadata of .weld files. It links nothing that could
// load or run their code.

#include <cstring>
#include <vector>

#include "absl/log/check.h"
#include "base/file.h"
#include "base/status.h"
#include "runtime/checksum.h"
#include "runtime/sizing.h"
#include "runtime/weld/header.h"
#include "runtime/weld/reader.h"
#include "tests/fuzz/target.h"

namespace weldnn::fuzz {
namespace {

// Makes the header agree with the rest, or no change would get past it.
void Seal(Buffer& file) {
  weld::Header header;
  if (file.size() < int64_t{sizeof(header)}) return;
  std::memcpy(&header, file.data(), sizeof(header));
  header.file_bytes = file.size();
  header.metadata_checksum =
      Checksum({AsText(file).substr(sizeof(header), header.metadata_bytes)});
  std::memcpy(file.mutable_data(), &header, sizeof(header));
}

}  // namespace

absl::Status Read(std::string_view bytes) {
  static const auto pool = ThreadPool::Create(1).value();
  Buffer file = Buffer::CopyOf(bytes.data(), std::ssize(bytes)).value();
  Seal(file);
  WELDNN_ASSIGN_OR_RETURN(const weld::Reader reader,
                          weld::Reader::Open("input", file));
  const size_t count = reader.targets().size();
  CHECK_LT(reader.Choose(X86Level(3)).value_or(0), count);
  CHECK_LT(reader.inputs().size() + reader.cache_key().size(), bytes.size());
  for (size_t i = 0; i < count; ++i) {
    WELDNN_ASSIGN_OR_RETURN(const Program program, reader.Read(i, *pool));
    for (const Buffer& constant : program.constants) {
      CHECK(constant.data() >= file.data() &&
            constant.size() <= file.data() + file.size() - constant.data());
    }
    // An open program's formulas are evaluated before any of its code runs.
    std::vector<absl::Span<const int64_t>> shapes;
    for (const Port& input : program.inputs)
      shapes.emplace_back(input.type.shape);
    Sizing::Of(program, shapes).IgnoreError();
  }
  return absl::OkStatus();
}

}  // namespace weldnn::fuzz
