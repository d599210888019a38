// The fuzz target for the metadata of .weld files. It links nothing that could
// load or run their code.

#include <cstring>
#include <vector>

#include "absl/log/check.h"
#include "base/file.h"
#include "base/status.h"
#include "runtime/checksum.h"
#include "runtime/program_check.h"
#include "runtime/sizing.h"
#include "runtime/weld/header.h"
#include "runtime/weld/reader.h"
#include "tests/fuzz/draw.h"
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

// What an inspection and a session's signature write out.
void Describe(const Program& program) {
  for (size_t i = 0; i < program.inputs.size(); ++i)
    CHECK_EQ(InputType(program, i).rank(), program.inputs[i].type.rank());
  for (size_t i = 0; i < program.outputs.size(); ++i)
    CHECK_EQ(OutputType(program, i).rank(), program.outputs[i].type.rank());
  for (size_t i = 0; i < program.steps.size(); ++i)
    CHECK(!ResultType(program, i).shape.ToString().empty());
  for (const Constraint& constraint : ConstraintsOf(program))
    CHECK(!constraint.ToString().empty());
}

// An open program's formulas are evaluated before any of its code runs. If it
// takes a call, its figures there must be those of a sound program.
void Size(const Program& program, Draw& draw) {
  Sizes sizes;
  std::vector<Shape> shapes(program.inputs.size());
  for (size_t i = 0; i < shapes.size(); ++i) {
    for (const Dim& extent : InputType(program, i).shape) {
      if (const Symbol* symbol = AsSymbol(extent))
        sizes.try_emplace(symbol->name, draw.Size(symbol->options));
      shapes[i].push_back(draw.OneIn(32) ? draw.Between(0, 2)
                                         : Evaluate(extent, sizes).value_or(0));
    }
  }
  const std::vector<absl::Span<const int64_t>> views(shapes.begin(),
                                                     shapes.end());
  const absl::StatusOr<Sizing> sizing = Sizing::Of(program, views);
  if (sizing.ok()) CHECK_OK(CheckProgram(sizing->ToFixed()));
}

}  // namespace

absl::Status Read(std::string_view bytes) {
  static const auto pool = ThreadPool::Create(1).value();
  Buffer file = Buffer::CopyOf(bytes.data(), std::ssize(bytes)).value();
  Seal(file);
  WELDNN_ASSIGN_OR_RETURN(const weld::Reader reader,
                          weld::Reader::Open("input", file));
  Draw draw(bytes);
  const size_t count = reader.targets().size();
  CHECK_LT(reader.Choose(X86Level(3)).value_or(0), count);
  CHECK_LT(reader.inputs().size() + reader.cache_key().size(), bytes.size());
  for (size_t i = 0; i < count; ++i) {
    WELDNN_ASSIGN_OR_RETURN(const Program program, reader.Read(i, *pool));
    for (const Buffer& constant : program.constants) {
      if (constant.data() == nullptr) continue;  // A packer would give it.
      CHECK(constant.data() >= file.data() &&
            constant.size() <= file.data() + file.size() - constant.data());
    }
    Describe(program);
    for (int call = 0; call < 4; ++call) Size(program, draw);
  }
  reader.ReadAllLike(0, *pool).IgnoreError();
  return absl::OkStatus();
}

}  // namespace weldnn::fuzz
