#include "tests/differential/guarded_run.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "base/arithmetic.h"
#include "base/file.h"
#include "base/status.h"
#include "runtime/executable.h"
#include "runtime/sizing.h"

namespace weldnn::test {
namespace {

enum class Layout : uint8_t { kPlanned, kAfterGuards, kBeforeGuards };

// Areas in one mapping, with a page that faults on both sides of each.
class Areas {
 public:
  explicit Areas(Layout layout) : layout_(layout) {}

  // The offset of a new area.
  int64_t Add(int64_t bytes) {
    const int64_t usable = RoundUp(bytes, page_);
    open_.emplace_back(size_, usable);
    const int64_t slack = layout_ == Layout::kAfterGuards ? 0 : usable - bytes;
    return std::exchange(size_, size_ + usable + page_) + slack;
  }

  int64_t size() const { return size_; }
  int64_t PitchOf(int64_t bytes) const { return RoundUp(bytes, page_) + page_; }

  // All ones, which is NaN in both float types.
  Buffer Map() const {
    auto* start = static_cast<char*>(
        mmap(nullptr, size_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    for (const auto& [offset, bytes] : open_) {
      mprotect(start + offset, bytes, PROT_READ | PROT_WRITE);
      std::memset(start + offset, 0xff, bytes);
    }
    const std::shared_ptr<void> owner(
        start, [size = size_](void* pages) { munmap(pages, size); });
    return {owner, start, size_};
  }

 private:
  const Layout layout_;
  const int64_t page_ = sysconf(_SC_PAGESIZE);
  int64_t size_ = page_;
  std::vector<std::pair<int64_t, int64_t>> open_;
};

Buffer Writable(int64_t bytes, Layout layout) {
  Areas areas(layout);
  const int64_t offset = areas.Add(bytes);
  return areas.Map().Slice(offset, bytes);
}

Buffer ReadOnly(const Buffer& data, Layout layout) {
  Buffer copy = Writable(data.size(), layout);
  std::memcpy(copy.mutable_data(), data.data(), data.size());
  const auto into_page = static_cast<int64_t>(
      reinterpret_cast<uintptr_t>(copy.data()) % sysconf(_SC_PAGESIZE));
  mprotect(copy.mutable_data() - into_page, into_page + copy.size(), PROT_READ);
  return copy;
}

// Lays the arena and the scratch areas out anew, and gives their workspace.
Buffer SpreadWorkspace(Program& program, int threads, Layout layout) {
  Areas areas(layout);
  std::vector<int64_t> offsets;
  for (const Block& block : program.blocks)
    offsets.push_back(areas.Add(block.bytes));
  MoveBlocks(program, offsets);
  program.arena_bytes = areas.Add(program.scratch_bytes);
  for (int thread = 1; thread < threads; ++thread)
    areas.Add(program.scratch_bytes);
  program.scratch_bytes = areas.PitchOf(program.scratch_bytes);
  // A long table of arguments follows the scratch areas.
  areas.Add(WorkspaceBytes(program, threads) - program.arena_bytes);
  return areas.Map();
}

absl::StatusOr<Sizing> SizingFor(const Program& program,
                                 absl::Span<const Tensor> inputs) {
  if (!program.open) return Sizing(program);
  std::vector<absl::Span<const int64_t>> shapes;
  for (const Tensor& input : inputs) shapes.emplace_back(input.type.shape);
  return Sizing::Of(program, shapes);
}

// Only a fixed program can be laid out otherwise than planned.
absl::StatusOr<std::vector<Tensor>> Run(Program program,
                                        absl::Span<const Tensor> values,
                                        Layout layout) {
  const int threads = layout == Layout::kBeforeGuards ? 3 : 1;
  for (Step& step : program.steps) step.parallel = threads > 1;
  for (Buffer& constant : program.constants)
    constant = ReadOnly(constant, layout);
  Buffer workspace;
  if (layout != Layout::kPlanned)
    workspace = SpreadWorkspace(program, threads, layout);

  WELDNN_ASSIGN_OR_RETURN(std::shared_ptr<ThreadPool> pool,
                          ThreadPool::Create(threads));
  WELDNN_ASSIGN_OR_RETURN(const auto executable,
                          Executable::Load(std::move(program), pool));
  WELDNN_ASSIGN_OR_RETURN(const Sizing sizing,
                          SizingFor(executable->program(), values));
  if (layout == Layout::kPlanned)
    workspace = Writable(WorkspaceBytes(sizing, threads), layout);
  std::vector<Buffer> copies;
  std::vector<InputBuffer> inputs;
  for (const Port& port : executable->program().inputs) {
    copies.push_back(ReadOnly(values[inputs.size()].data, layout));
    inputs.emplace_back(port.name, copies.back().data(), copies.back().size());
  }
  std::vector<Tensor> results;
  std::vector<OutputBuffer> outputs;
  for (const Port& port : executable->program().outputs) {
    const TensorType& type = sizing.output(results.size());
    results.push_back({type, Writable(type.byte_size(), layout)});
    Buffer& data = results.back().data;
    outputs.emplace_back(port.name, data.mutable_data(), data.size());
  }
  WELDNN_RETURN_IF_ERROR(executable->Run(
      sizing, inputs, outputs,
      {workspace.mutable_data(), static_cast<size_t>(workspace.size())}));
  return results;
}

}  // namespace

absl::StatusOr<std::vector<Tensor>> RunGuarded(
    const Program& program, absl::Span<const Tensor> inputs) {
  WELDNN_ASSIGN_OR_RETURN(std::vector<Tensor> planned,
                          Run(program, inputs, Layout::kPlanned));
  WELDNN_ASSIGN_OR_RETURN(const Program fixed, FixedFor(program, inputs));
  WELDNN_ASSIGN_OR_RETURN(const std::vector<Tensor> apart,
                          Run(fixed, inputs, Layout::kAfterGuards));
  WELDNN_RETURN_IF_ERROR(
      At("with the tensors apart", CheckSameBits(planned, apart)));
  WELDNN_ASSIGN_OR_RETURN(const std::vector<Tensor> shared,
                          Run(fixed, inputs, Layout::kBeforeGuards));
  WELDNN_RETURN_IF_ERROR(
      At("on three threads", CheckSameBits(planned, shared)));
  return planned;
}

absl::StatusOr<Program> FixedFor(const Program& program,
                                 absl::Span<const Tensor> inputs) {
  if (!program.open) return program;
  WELDNN_ASSIGN_OR_RETURN(const Sizing sizing, SizingFor(program, inputs));
  return sizing.ToFixed();
}

void MoveBlocks(Program& program, absl::Span<const int64_t> offsets) {
  for (int step = 0; step < std::ssize(program.steps); ++step) {
    for (Argument& argument : program.steps[step].arguments) {
      if (argument.space != Argument::Space::kWorkspace) continue;
      const auto block =
          std::ranges::find_if(program.blocks, [&](const Block& b) {
            return b.first_step <= step && step <= b.last_step &&
                   b.offset <= argument.offset &&
                   argument.offset < b.offset + b.bytes;
          });
      argument.offset +=
          offsets.at(block - program.blocks.begin()) - block->offset;
    }
  }
  for (size_t i = 0; i < offsets.size(); ++i)
    program.blocks[i].offset = offsets[i];
}

absl::Status CheckSameBits(absl::Span<const Tensor> a,
                           absl::Span<const Tensor> b) {
  for (size_t i = 0; i < a.size(); ++i) {
    if (AsText(a[i].data) != AsText(b[i].data))
      return Invalid("output ", i, " has other bits");
  }
  return absl::OkStatus();
}

}  // namespace weldnn::test
