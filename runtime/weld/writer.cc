#include "runtime/weld/writer.h"

#include <algorithm>
#include <map>
#include <set>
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

// The lowest that can hold it, so that older runtimes load all that they can
// run.
uint32_t VersionNeeded(absl::Span<const Program> programs,
                       absl::Span<const Packer> packers) {
  if (!packers.empty()) return 3;
  const auto is_empty = [](const Port& x) { return x.type.byte_size() == 0; };
  std::set<std::string_view> targets;
  for (const Program& program : programs) {
    // A new member does not compile until it is named.
    [[maybe_unused]] const auto& [target, instructions, code, constants, inputs,
                                  outputs, steps, repeats, in_place,
                                  arena_bytes, scratch_bytes, live_bytes,
                                  blocks, open] = program;
    if (open || !targets.insert(target).second ||
        std::ranges::any_of(inputs, is_empty) ||
        std::ranges::any_of(outputs, is_empty))
      return 2;
  }
  return 1;
}

// Compilers evaluate a call's arguments in different orders, and the order of
// writing decides the bytes. So each call below writes at most one thing.
class Writer {
 public:
  explicit Writer(const WriteOptions& options)
      : packers_(options.packers), annex_(options.annex) {
    for (const auto& [program, weights] : packers_) {
      for (int i = 0; i < std::ssize(weights); ++i)
        packed_[{program.target, weights[i].data()}] = i;
    }
  }

  absl::Status Write(const Destination& destination,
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

  schema::Blob AddConstant(const Buffer& x) {
    const uint64_t offset = reinterpret_cast<uintptr_t>(x.data()) -
                            reinterpret_cast<uintptr_t>(annex_.data());
    if (std::cmp_less(offset, annex_.size()) && offset % kAlignment == 0)
      return {~static_cast<int64_t>(offset), x.size(), 0};
    return AddBlob(AsText(x));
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

  Offset<schema::Symbol> Add(const Symbol& symbol) {
    const auto [min, max, hint] = symbol.options;
    return schema::CreateSymbol(builder_, Add(symbol.name), min, max, hint);
  }
  Offset<schema::Condition> Add(const OpenSizes::Condition& x) {
    return schema::CreateCondition(
        builder_, x.left, x.right, x.relation == Constraint::Relation::kEqual,
        x.kind == Constraint::Kind::kGuard, Add(x.reason));
  }
  Offset<schema::OpenShape> Add(const Formulas& shape) {
    return schema::CreateOpenShape(builder_, builder_.CreateVector(shape));
  }
  Offset<schema::OpenTensor> Add(const OpenSizes::Tensor& tensor) {
    const auto name = Add(std::string(Name(tensor.data_type)));
    return schema::CreateOpenTensor(builder_, name,
                                    builder_.CreateVector(tensor.shape));
  }
  Offset<schema::OpenStep> Add(const OpenSizes::Step& step) {
    const auto offsets = builder_.CreateVector(step.offsets);
    const auto strides = builder_.CreateVector(step.strides);
    return schema::CreateOpenStep(builder_, step.tasks, step.parallel, offsets,
                                  strides, builder_.CreateVector(step.result),
                                  step.flops, step.bytes);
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
  Offset<schema::OpenSizes> Add(const OpenSizes& open);
  Offset<schema::Program> Add(const Program& program);
  Offset<schema::Program> Add(const Packer& packer) {
    return Add(packer.program);
  }

  const absl::Span<const Packer> packers_;
  const Buffer annex_;
  // The packers' outputs, by target and address.
  std::map<std::pair<std::string_view, const std::byte*>, int32_t> packed_;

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
  const auto unfused = AddAll(summary.unfused);
  return schema::CreateSummary(
      builder_, kind, operators, result, summary.flops, summary.bytes, sources,
      unfused, summary.why_floats.empty() ? 0 : Add(summary.why_floats),
      summary.winograd_gain);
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

Offset<schema::OpenSizes> Writer::Add(const OpenSizes& open) {
  const auto symbols = AddAll(open.formulas.symbols);
  const auto rows =
      AddStructs(open.formulas.rows, [](const FormulaTable::Row& x) {
        return schema::Row(x.number, x.a, x.b, x.kind);
      });
  const auto conditions = AddAll(open.conditions);
  const auto tensors = AddAll(open.tensors);
  const auto inputs = AddAll(open.inputs);
  const auto outputs = AddAll(open.outputs);
  const auto steps = AddAll(open.steps);
  const auto turns = builder_.CreateVector(open.turns);
  const auto blocks = AddStructs(open.blocks, [](const OpenSizes::Block& x) {
    return schema::OpenBlock(x.offset, x.bytes);
  });
  return schema::CreateOpenSizes(
      builder_, symbols, rows, conditions, tensors, inputs, outputs, steps,
      turns, blocks, open.copy, open.arena_bytes, open.scratch_bytes);
}

Offset<schema::Program> Writer::Add(const Program& program) {
  const auto target = Add(program.target);
  const auto architecture = Add(program.instructions.architecture);
  const auto features = AddAll(program.instructions.features);
  const schema::Blob code =
      AddBlob(Bytes(program.code.data(), program.code.size()));
  std::vector<int32_t> packed;
  const auto constants = AddStructs(program.constants, [&](const Buffer& x) {
    const auto found = packed_.find({program.target, x.data()});
    const bool is_held = found == packed_.end();
    packed.push_back(is_held ? -1 : found->second);
    return is_held ? AddConstant(x) : schema::Blob(0, x.size(), 0);
  });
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
  Offset<schema::OpenSizes> open;
  if (program.open) open = Add(*program.open);
  return schema::CreateProgram(
      builder_, target, architecture, features, &code, constants, inputs,
      outputs, steps, repeats, in_place, program.arena_bytes,
      program.scratch_bytes, program.live_bytes, blocks, open,
      packers_.empty() ? 0 : builder_.CreateVector(packed));
}

absl::Status Writer::Write(const Destination& destination,
                           absl::Span<const Program> programs,
                           std::string_view cache_key) && {
  const auto tables = AddAll(programs);
  packed_.clear();  // A packer holds all that it reads.
  const auto packers = packers_.empty() ? 0 : AddAll(packers_);
  builder_.Finish(schema::CreateModel(
      builder_, tables, builder_.CreateString(cache_key), packers));
  const std::string_view metadata =
      Bytes(builder_.GetBufferPointer(), builder_.GetSize());
  const std::string_view padding =
      PaddingAfter(sizeof(Header) + metadata.size());

  Header header = {.version = VersionNeeded(programs, packers_)};
  header.metadata_bytes = metadata.size() + padding.size();
  header.file_bytes = sizeof(Header) + header.metadata_bytes + data_bytes_;
  header.metadata_checksum = Checksum({metadata, padding});
  data_.insert(data_.begin(),
               {Bytes(&header, sizeof(header)), metadata, padding});
  if (const Sink* sink = std::get_if<Sink>(&destination)) return (*sink)(data_);
  return WriteFile(std::get<std::filesystem::path>(destination), data_,
                   cache_key.empty() ? 0666 : 0600);
}

}  // namespace

absl::Status Write(const Destination& destination,
                   absl::Span<const Program> programs,
                   const WriteOptions& options) {
  return Writer(options).Write(destination, programs, options.cache_key);
}

}  // namespace weldnn::weld
