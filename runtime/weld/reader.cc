#include "runtime/weld/reader.h"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstring>
#include <optional>
#include <set>
#include <tuple>

#include "absl/strings/str_join.h"
#include "base/arithmetic.h"
#include "base/file.h"
#include "base/status.h"
#include "runtime/checksum.h"
#include "runtime/program_check.h"
#include "runtime/weld/header.h"
#include "runtime/weld/schema_generated.h"

namespace weldnn::weld {
namespace {

template <typename... Parts>
absl::Status Damaged(const Parts&... parts) {
  return absl::DataLossError(absl::StrCat("is damaged: ", parts...));
}

absl::StatusOr<Header> ReadHeader(std::string_view file) {
  const std::string_view magic(kMagic.data(), kMagic.size());
  if (!magic.starts_with(file.substr(0, magic.size())))
    return Invalid("is not a .weld file, or its first bytes are damaged");
  Header header;
  if (file.size() < sizeof(header))
    return absl::DataLossError("is truncated: it ends within its header");
  std::memcpy(&header, file.data(), sizeof(header));
  if (header.version == 0) return Damaged("its format version is 0");
  if (header.version > kNewestVersion) {
    return absl::UnimplementedError(absl::StrCat(
        "has format version ", header.version, ", but this WeldNN reads up to ",
        kNewestVersion, "; use a newer one, or compile the model again"));
  }
  if (file.size() != header.file_bytes) {
    return absl::DataLossError(absl::StrCat(
        file.size() < header.file_bytes ? "is truncated" : "is damaged",
        ": it has ", file.size(), " bytes, but should have ",
        header.file_bytes));
  }
  return header;
}

// The verifier checks only the alignment of a list's length, not of the 64-bit
// numbers after it.
bool IsAligned(const schema::Program& program) {
  const auto list = [](const auto* items) {
    return items->empty() ||
           reinterpret_cast<uintptr_t>(items->Data()) % sizeof(int64_t) == 0;
  };
  const auto port = [&](const schema::Port* x) {
    return list(x->type()->shape());
  };
  const auto step = [&](const schema::Step* x) {
    return list(x->arguments()) && list(x->summary()->result()->shape());
  };
  const auto all = [](const auto* items, const auto& test) {
    return std::all_of(items->begin(), items->end(), test);
  };
  return list(program.constants()) && list(program.repeats()) &&
         list(program.blocks()) && all(program.inputs(), port) &&
         all(program.outputs(), port) && all(program.steps(), step) &&
         (program.open() == nullptr || list(program.open()->rows()));
}

// Returns where the data section starts.
absl::StatusOr<int64_t> CheckMetadata(std::string_view file) {
  WELDNN_ASSIGN_OR_RETURN(const Header header, ReadHeader(file));
  const std::string_view metadata =
      file.substr(sizeof(header), header.metadata_bytes);
  const int64_t end = sizeof(header) + metadata.size();
  if (metadata.size() != header.metadata_bytes || end % kAlignment != 0 ||
      metadata.size() >= FLATBUFFERS_MAX_BUFFER_SIZE ||
      Checksum({metadata}) != header.metadata_checksum) {
    return Damaged("its metadata does not match its checksum");
  }
  flatbuffers::Verifier verifier(
      reinterpret_cast<const uint8_t*>(metadata.data()), metadata.size(),
      {.max_tables = header.metadata_bytes / 4});
  if (!schema::VerifyModelBuffer(verifier) ||
      schema::GetModel(metadata.data())->programs()->empty()) {
    return Damaged("its metadata is malformed");
  }
  const schema::Model& model = *schema::GetModel(metadata.data());
  for (const auto* programs : {model.programs(), model.packers()}) {
    if (programs == nullptr) continue;
    for (const schema::Program* program : *programs) {
      if (!IsAligned(*program)) return Damaged("its metadata is misaligned");
    }
  }
  return end;
}

// Which output of its packer the program's constant `i` is, if any.
std::optional<size_t> PackedAs(const schema::Program& program, size_t i) {
  const auto* packed = program.packed();
  if (packed == nullptr || i >= packed->size() || packed->Get(i) < 0)
    return std::nullopt;
  return packed->Get(i);
}

// Null if it has none.
const schema::Program* PackerOf(const schema::Model& model,
                                const schema::Program& program) {
  if (model.packers() == nullptr) return nullptr;
  for (const schema::Program* packer : *model.packers()) {
    if (packer->target()->string_view() == program.target()->string_view())
      return packer;
  }
  return nullptr;
}

// Its architecture, and then its features.
std::vector<std::string_view> InstructionsOf(const schema::Program& program) {
  std::vector<std::string_view> names = {program.architecture()->string_view()};
  for (const flatbuffers::String* feature : *program.features())
    names.push_back(feature->string_view());
  return names;
}

// What `cpu` would need to run the program, or nothing if it can.
std::optional<std::string> Shortfall(const schema::Program& program,
                                     const InstructionSet& cpu) {
  if (program.architecture()->string_view() != cpu.architecture)
    return absl::StrCat("an ", program.architecture()->string_view(), " CPU");
  std::vector<std::string_view> missing;
  for (const flatbuffers::String* feature : *program.features()) {
    if (!cpu.Has(feature->string_view()))
      missing.push_back(feature->string_view());
  }
  if (missing.empty()) return std::nullopt;
  return absl::StrJoin(missing, ", ");
}

absl::Status CheckPlace(int64_t offset, int64_t bytes, int64_t size) {
  if (offset < 0 || offset % kAlignment != 0 || bytes < 0 ||
      bytes > size - offset)
    return Damaged("its metadata points outside it");
  return absl::OkStatus();
}

absl::Status CheckBlobs(std::vector<const schema::Blob*> blobs,
                        std::string_view data, ThreadPool& pool) {
  for (const schema::Blob* blob : blobs)
    WELDNN_RETURN_IF_ERROR(
        CheckPlace(blob->offset(), blob->bytes(), std::ssize(data)));
  // The largest go first, so that the threads end together.
  const auto key = [](const schema::Blob* blob) {
    return std::tuple(blob->bytes(), blob->offset(), blob->checksum());
  };
  std::ranges::sort(blobs, std::greater(), key);
  blobs.erase(std::ranges::unique(blobs, {}, key).begin(), blobs.end());
  std::atomic<size_t> next = 0;
  std::atomic<bool> intact = true;
  pool.ParallelFor(pool.threads(), [&](int, int64_t, int64_t) {
    for (size_t i = next++; i < blobs.size() && intact; i = next++) {
      const std::string_view padded = data.substr(
          blobs[i]->offset(), RoundUp(blobs[i]->bytes(), kAlignment));
      if (Checksum({padded}) != blobs[i]->checksum()) intact = false;
    }
  });
  return intact ? absl::OkStatus()
                : Damaged("its code or weights do not match their checksum");
}

// From the schema's types to the runtime's. CheckProgram judges the values.
class Converter {
 public:
  // `packed` has what the packer gives, if there is one.
  Converter(const Buffer& data, const Buffer& annex,
            absl::Span<const Buffer> packed = {})
      : data_(data), annex_(annex), packed_(packed) {}

  absl::StatusOr<Program> Convert(const schema::Program& stored) && {
    const Buffer code = From(*stored.code());
    Program program = {
        .target = From(*stored.target()),
        .instructions = {From(*stored.architecture()),
                         FromAll<std::string>(*stored.features())},
        .code = {code.data(), code.data() + code.size()},
        .constants = ConstantsOf(stored),
        .inputs = FromAll<Port>(*stored.inputs()),
        .outputs = FromAll<Port>(*stored.outputs()),
        .steps = FromAll<Step>(*stored.steps()),
        .repeats = FromAll<Repeat>(*stored.repeats()),
        .arena_bytes = stored.arena_bytes(),
        .scratch_bytes = stored.scratch_bytes(),
        .live_bytes = stored.live_bytes(),
        .blocks = FromAll<Block>(*stored.blocks())};
    if (const schema::InPlace* pair = stored.in_place())
      program.in_place = {pair->input(), pair->output(), pair->copy()};
    if (stored.open() != nullptr) program.open = From(*stored.open());
    status_.Update(CheckProgram(program));
    if (!status_.ok()) return Damaged(status_.message());
    return program;
  }

  template <typename T, typename Stored>
  std::vector<T> FromAll(const Stored& items) {
    std::vector<T> results;
    for (const auto* item : items) results.push_back(From(*item));
    return results;
  }

 private:
  static std::string From(const flatbuffers::String& text) {
    return text.str();
  }
  static Unfused From(const schema::Unfused& x) {
    return {From(*x.op()), From(*x.reason())};
  }
  static Repeat From(const schema::Repeat& x) {
    return {x.begin(), x.end(), x.count()};
  }
  static Block From(const schema::Block& x) {
    return {x.offset(), x.bytes(), x.first_step(), x.last_step()};
  }
  Buffer From(const schema::Blob& blob) const {
    return blob.offset() < 0 ? annex_.Slice(~blob.offset(), blob.bytes())
                             : data_.Slice(blob.offset(), blob.bytes());
  }
  std::vector<Buffer> ConstantsOf(const schema::Program& stored) {
    std::vector<Buffer> constants;
    for (const schema::Blob* blob : *stored.constants()) {
      const std::optional<size_t> output = PackedAs(stored, constants.size());
      if (!output) {
        constants.push_back(From(*blob));
      } else if (*output < packed_.size() && blob->bytes() >= 0 &&
                 blob->bytes() <= packed_[*output].size()) {
        constants.push_back(packed_[*output].Slice(0, blob->bytes()));
      } else {
        status_.Update(Invalid("a weight is not among those that it packs"));
        break;
      }
    }
    return constants;
  }
  Port From(const schema::Port& port) {
    return {From(*port.name()), From(*port.type())};
  }

  Argument From(const schema::Argument& x) {
    if (x.space() > static_cast<uint32_t>(Argument::Space::kSymbols))
      status_.Update(Invalid("an argument is in no known space"));
    return {static_cast<Argument::Space>(x.space()), x.index(), x.offset(),
            x.stride()};
  }

  DataType DataTypeNamed(const flatbuffers::String& name) {
    const std::optional<DataType> data_type = ParseDataType(name.string_view());
    if (!data_type) status_.Update(Invalid("a tensor has no known data type"));
    return data_type.value_or(DataType::kUint8);
  }

  TensorType From(const schema::TensorType& type) {
    return {DataTypeNamed(*type.data_type()),
            {type.shape()->begin(), type.shape()->end()}};
  }

  Step From(const schema::Step& step) {
    const schema::Summary& summary = *step.summary();
    return {
        .entry = step.entry(),
        .arguments = FromAll<Argument>(*step.arguments()),
        .tasks = step.tasks(),
        .parallel = step.parallel(),
        .flush_subnormals = step.flush_subnormals(),
        .summary = {
            .kind = From(*summary.kind()),
            .operators = FromAll<std::string>(*summary.operators()),
            .result = From(*summary.result()),
            .flops = summary.flops(),
            .bytes = summary.bytes(),
            .sources = {summary.sources()->begin(), summary.sources()->end()},
            .unfused = FromAll<Unfused>(*summary.unfused()),
            .why_floats = flatbuffers::GetString(summary.why_floats()),
            .winograd_gain = summary.winograd_gain()}};
  }

  static Formulas From(const flatbuffers::Vector<int32_t>& formulas) {
    return {formulas.begin(), formulas.end()};
  }
  static Formulas From(const schema::OpenShape& x) {
    return From(*x.extents());
  }
  static Symbol From(const schema::Symbol& x) {
    return {From(*x.name()), {x.min(), x.max(), x.hint()}};
  }
  static FormulaTable::Row From(const schema::Row& x) {
    return {x.kind(), x.a(), x.b(), x.number()};
  }
  static OpenSizes::Condition From(const schema::Condition& x) {
    return {x.left(),
            x.is_equality() ? Constraint::Relation::kEqual
                            : Constraint::Relation::kAtLeast,
            x.right(),
            x.is_guard() ? Constraint::Kind::kGuard : Constraint::Kind::kDemand,
            From(*x.reason())};
  }
  static OpenSizes::Step From(const schema::OpenStep& x) {
    return {x.tasks(),          x.parallel(),      From(*x.offsets()),
            From(*x.strides()), From(*x.result()), x.flops(),
            x.bytes()};
  }
  static OpenSizes::Block From(const schema::OpenBlock& x) {
    return {x.offset(), x.bytes()};
  }
  OpenSizes::Tensor From(const schema::OpenTensor& x) {
    return {DataTypeNamed(*x.data_type()), From(*x.shape())};
  }

  OpenSizes From(const schema::OpenSizes& open) {
    return {.formulas = {FromAll<Symbol>(*open.symbols()),
                         FromAll<FormulaTable::Row>(*open.rows())},
            .conditions = FromAll<OpenSizes::Condition>(*open.conditions()),
            .tensors = FromAll<OpenSizes::Tensor>(*open.tensors()),
            .inputs = FromAll<Formulas>(*open.inputs()),
            .outputs = FromAll<Formulas>(*open.outputs()),
            .steps = FromAll<OpenSizes::Step>(*open.steps()),
            .turns = From(*open.turns()),
            .blocks = FromAll<OpenSizes::Block>(*open.blocks()),
            .copy = open.copy(),
            .arena_bytes = open.arena_bytes(),
            .scratch_bytes = open.scratch_bytes()};
  }

  const Buffer& data_;
  const Buffer& annex_;
  const absl::Span<const Buffer> packed_;
  absl::Status status_;
};

// Without a `run`, they have their sizes and no bytes.
absl::StatusOr<std::vector<Buffer>> OutputsOf(Program packer,
                                              const RunPacker& run) {
  if (packer.open || !packer.inputs.empty())
    return Damaged("its packer needs inputs");
  if (run) return run(std::move(packer));
  std::vector<Buffer> outputs;
  for (const Port& output : packer.outputs)
    outputs.emplace_back(nullptr, nullptr, output.type.byte_size());
  return outputs;
}

}  // namespace

absl::StatusOr<Reader> Reader::Open(const std::filesystem::path& path) {
  WELDNN_ASSIGN_OR_RETURN(const Buffer file, MapFile(path));
  return Open(path.string(), file);
}

absl::StatusOr<Reader> Reader::Open(std::string name, const Buffer& file,
                                    const Buffer& annex) {
  if (reinterpret_cast<uintptr_t>(file.data()) % kAlignment != 0) {
    WELDNN_ASSIGN_OR_RETURN(const Buffer aligned,
                            Buffer::CopyOf(file.data(), file.size()));
    return Open(std::move(name), aligned, annex);
  }
  const absl::StatusOr<int64_t> start = CheckMetadata(AsText(file));
  WELDNN_RETURN_IF_ERROR(At(name, start.status()));
  return Reader(std::move(name), schema::GetModel(file.data() + sizeof(Header)),
                file.Slice(*start, file.size() - *start), annex);
}

std::vector<std::string> Reader::targets() const {
  std::vector<std::string> names;
  for (const schema::Program* program : *model_->programs())
    names.push_back(program->target()->str());
  return names;
}

bool Reader::is_open() const {
  std::set<std::string_view> targets;
  for (const schema::Program* program : *model_->programs()) {
    if (program->open() != nullptr ||
        !targets.insert(program->target()->string_view()).second)
      return true;
  }
  return false;
}

std::vector<Port> Reader::inputs() const {
  return Converter(data_, annex_)
      .FromAll<Port>(*model_->programs()->Get(0)->inputs());
}

std::string_view Reader::cache_key() const {
  return model_->cache_key()->string_view();
}

absl::StatusOr<size_t> Reader::Choose(const InstructionSet& cpu) const {
  const auto& programs = *model_->programs();
  std::optional<size_t> best;
  std::vector<std::string> needs;
  std::set<std::string_view> named;
  for (size_t i = 0; i < programs.size(); ++i) {
    if (const auto missing = Shortfall(*programs[i], cpu)) {
      if (!named.insert(programs[i]->target()->string_view()).second) continue;
      needs.push_back(absl::StrCat("its code for ",
                                   programs[i]->target()->string_view(),
                                   " needs ", *missing));
    } else if (!best || programs[i]->features()->size() >
                            programs[*best]->features()->size()) {
      best = i;
    }
  }
  if (best) return *best;
  return absl::UnimplementedError(absl::StrCat(
      name_, ": cannot run on this CPU: ", absl::StrJoin(needs, "; "),
      ". Compile the model for a target that this CPU has"));
}

absl::StatusOr<std::vector<Program>> Reader::ReadAll(
    const std::vector<size_t>& indices, ThreadPool& pool,
    const RunPacker& run) const {
  std::vector<const schema::Program*> all;
  for (const size_t index : indices)
    all.push_back(model_->programs()->Get(index));
  const schema::Program* packer = PackerOf(*model_, *all[0]);
  if (packer != nullptr) all.push_back(packer);

  std::vector<const schema::Blob*> blobs;
  for (const schema::Program* stored : all) {
    // Choose vouches for just one of them.
    if (InstructionsOf(*stored) != InstructionsOf(*all[0]))
      return Damaged("programs for one target need different CPUs");
    blobs.push_back(stored->code());
    for (size_t i = 0; i < stored->constants()->size(); ++i) {
      if (PackedAs(*stored, i)) continue;
      const schema::Blob* blob = stored->constants()->Get(i);
      if (blob->offset() < 0 && annex_.size() > 0) {
        WELDNN_RETURN_IF_ERROR(
            CheckPlace(~blob->offset(), blob->bytes(), annex_.size()));
      } else {
        blobs.push_back(blob);
      }
    }
  }
  WELDNN_RETURN_IF_ERROR(CheckBlobs(std::move(blobs), AsText(data_), pool));
  std::vector<Buffer> packed;
  if (packer != nullptr) {
    WELDNN_ASSIGN_OR_RETURN(Program converted,
                            Converter(data_, annex_).Convert(*packer));
    WELDNN_ASSIGN_OR_RETURN(packed, OutputsOf(std::move(converted), run));
  }
  std::vector<Program> programs;
  for (size_t i = 0; i < indices.size(); ++i) {
    WELDNN_ASSIGN_OR_RETURN(programs.emplace_back(),
                            Converter(data_, annex_, packed).Convert(*all[i]));
  }
  return programs;
}

absl::StatusOr<Program> Reader::Read(size_t index, ThreadPool& pool) const {
  absl::StatusOr<std::vector<Program>> one = ReadAll({index}, pool, {});
  WELDNN_RETURN_IF_ERROR(At(name_, one.status()));
  return std::move(one->front());
}

absl::StatusOr<std::vector<Program>> Reader::ReadAllLike(
    size_t index, ThreadPool& pool, const RunPacker& run) const {
  const std::vector<std::string> names = targets();
  std::vector<size_t> indices;
  for (size_t i = 0; i < names.size(); ++i) {
    if (names[i] == names[index]) indices.push_back(i);
  }
  absl::StatusOr<std::vector<Program>> programs = ReadAll(indices, pool, run);
  WELDNN_RETURN_IF_ERROR(At(name_, programs.status()));
  return programs;
}

}  // namespace weldnn::weld
