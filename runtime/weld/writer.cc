#include "runtime/weld/writer.h"

#include <map>
#include <utility>
#include <vector>

#include "base/arithmetic.h"
#include "base/file.h"
#include "runtime/checksum.h"
#include "runtime/weld/header.h"
#include "runtime/weld/schema_generated.h"

namespace weldnn::weld {
namespace {

using flatbuffers::Offset;

std::string_view Bytes(const void* data, size_t size) {
  return {static_cast<const char*>(data), size};
}

std::string_view PaddingAfter(size_t size) {
  static constexpr std::array<char, kAlignment> kZeros = {};
  return Bytes(kZeros.data(), RoundUp(size, kAlignment) - size);
}

// Compilers evaluate a call's arguments in different orders, and the order of
// writing decides the bytes. So each call below writes at most one thing.
// The lowest that can hold it, so that older runtimes load all that they can
// run.
uint32_t VersionNeeded(const Program& program) {
  // Version 1 has all of these. A new member does not compile until it is
  // named.
  [[maybe_unused]] const auto& [target, instructions, code, constants, inputs,
                                outputs, steps, repeats, in_place, arena_bytes,
                                scratch_bytes, live_bytes, blocks] = program;
  return 1;
}

class Writer {
 public:
  absl::Status Write(const std::filesystem::path& path,
                     absl::Span<const Program> programs,
                     std::string_view cache_key) &&;

 private:
  // Equal blobs are stored once, such as a table that several targets share.
  schema::Blob AddBlob(std::string_view bytes) {
    const std::string_view padding = PaddingAfter(bytes.size());
    const uint64_t checksum = Checksum({bytes, padding});
    const auto [entry, is_new] =
        offsets_.try_emplace({checksum, bytes}, data_bytes_);
    if (is_new) {
      data_.insert(data_.end(), {bytes, padding});
      data_bytes_ += std::ssize(bytes) + std::ssize(padding);
    }
    return {entry->second, std::ssize(bytes), checksum};
  }

  Offset<flatbuffers::String> Add(const std::string& text) {
    return builder_.CreateSharedString(text);
  }

  Offset<schema::TensorType> Add(const TensorType& type) {
    const auto name = Add(std::string(Name(type.data_type)));
    return schema::CreateTensorType(builder_, name,
                                    builder_.CreateVector(type.shape));
  }

  Offset<schema::Port> Add(const Port& port) {
    const auto name = Add(port.name);
    return schema::CreatePort(builder_, name, Add(port.type));
  }

  Offset<schema::Unfused> Add(const Unfused& unfused) {
    const auto op = Add(unfused.op);
    return schema::CreateUnfused(builder_, op, Add(unfused.reason));
  }

  template <typename Items>
  auto AddAll(const Items& items) {
    std::vector<decltype(Add(items.front()))> offsets;
    for (const auto& item : items) offsets.push_back(Add(item));
    return builder_.CreateVector(offsets);
  }

  template <typename Item, typename Convert>
  auto AddStructs(const std::vector<Item>& items, Convert convert) {
    std::vector<decltype(convert(items.front()))> structs;
    for (const Item& item : items) structs.push_back(convert(item));
    return builder_.CreateVectorOfStructs(structs);
  }

  Offset<schema::Summary> Add(const StepSummary& summary);
  Offset<schema::Step> Add(const Step& step);
  Offset<schema::Program> Add(const Program& program);

  flatbuffers::FlatBufferBuilder builder_;
  std::vector<std::string_view> data_;
  int64_t data_bytes_ = 0;
  std::map<std::pair<uint64_t, std::string_view>, int64_t> offsets_;
};

Offset<schema::Summary> Writer::Add(const StepSummary& summary) {
  const auto kind = Add(summary.kind);
  const auto operators = AddAll(summary.operators);
  const auto result = Add(summary.result);
  const auto sources = builder_.CreateVector(summary.sources);
  return schema::CreateSummary(builder_, kind, operators, result, summary.flops,
                               summary.bytes, sources, AddAll(summary.unfused));
}

Offset<schema::Step> Writer::Add(const Step& step) {
  const auto arguments = AddStructs(step.arguments, [](const Argument& x) {
    return schema::Argument(x.offset, x.stride, x.index,
                            static_cast<uint32_t>(x.space));
  });
  return schema::CreateStep(builder_, step.entry, arguments, step.tasks,
                            step.parallel, step.flush_subnormals,
                            Add(step.summary));
}

Offset<schema::Program> Writer::Add(const Program& program) {
  const auto target = Add(program.target);
  const auto architecture = Add(program.instructions.architecture);
  const auto features = AddAll(program.instructions.features);
  const schema::Blob code =
      AddBlob(Bytes(program.code.data(), program.code.size()));
  const auto constants = AddStructs(
      program.constants, [&](const Buffer& x) { return AddBlob(AsText(x)); });
  const auto inputs = AddAll(program.inputs);
  const auto outputs = AddAll(program.outputs);
  const auto steps = AddAll(program.steps);
  const auto repeats = AddStructs(program.repeats, [](const Repeat& x) {
    return schema::Repeat(x.begin, x.end, x.count);
  });
  const auto blocks = AddStructs(program.blocks, [](const Block& x) {
    return schema::Block(x.offset, x.bytes, x.first_step, x.last_step);
  });
  Offset<schema::InPlace> in_place;
  if (const std::optional<InPlace>& pair = program.in_place)
    in_place =
        schema::CreateInPlace(builder_, pair->input, pair->output, pair->copy);
  return schema::CreateProgram(
      builder_, target, architecture, features, &code, constants, inputs,
      outputs, steps, repeats, in_place, program.arena_bytes,
      program.scratch_bytes, program.live_bytes, blocks);
}

absl::Status Writer::Write(const std::filesystem::path& path,
                           absl::Span<const Program> programs,
                           std::string_view cache_key) && {
  const auto tables = AddAll(programs);
  builder_.Finish(
      schema::CreateModel(builder_, tables, builder_.CreateString(cache_key)));
  const std::string_view metadata =
      Bytes(builder_.GetBufferPointer(), builder_.GetSize());
  const std::string_view padding =
      PaddingAfter(sizeof(Header) + metadata.size());

  Header header;
  for (const Program& program : programs)
    header.version = std::max(header.version, VersionNeeded(program));
  header.metadata_bytes = metadata.size() + padding.size();
  header.file_bytes = sizeof(Header) + header.metadata_bytes + data_bytes_;
  header.metadata_checksum = Checksum({metadata, padding});
  data_.insert(data_.begin(),
               {Bytes(&header, sizeof(header)), metadata, padding});
  return WriteFile(path, data_, cache_key.empty() ? 0666 : 0600);
}

}  // namespace

absl::Status Write(const std::filesystem::path& path,
                   absl::Span<const Program> programs,
                   std::string_view cache_key) {
  return Writer().Write(path, programs, cache_key);
}

}  // namespace weldnn::weld
