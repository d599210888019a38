#include "tests/targets/bochs.h"

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/arithmetic.h"
#include "base/file.h"
#include "base/status.h"
#include "gtest/gtest.h"
#include "runtime/float_mode.h"

// From the reset to long mode, and then through the header that MemoryFor
// writes. The stack lies below that memory, and a fault ends the machine.
asm(R"(
  .pushsection .rodata
  .set .Lmemory, 0x1000000
  .set .Lrom, 0xf0000
weldnn_bochs_rom:
  .code16
  lgdtl %cs:.Lgdt_bounds - weldnn_bochs_rom
  movl $0x40620, %eax      # PAE, SSE and XSAVE.
  movl %eax, %cr4
  movl $.Lmemory, %eax
  movl %eax, %cr3
  movl $0xc0000080, %ecx   # EFER.
  rdmsr
  orl $0x100, %eax
  wrmsr
  movl $0x80000023, %eax   # Paging and protection.
  movl %eax, %cr0
  ljmpl $8, $.Lrom + .Llong_mode - weldnn_bochs_rom

  .code64
.Llong_mode:
  movl $0xd, %eax
  xorl %ecx, %ecx
  cpuid
  andl $0xe7, %eax         # Of the vector registers, those that it has.
  xorl %ecx, %ecx
  xorl %edx, %edx
  xsetbv
  movl $.Lmemory, %esp
  leaq 0x2000(%rsp), %rbp
  # Bochs has loaded the file as if its blocks lay in order. They come to lie
  # in the order in which they are first touched.
  movq %rsp, %rax
.Ltouch:
  movb (%rax), %cl
  addq $0x1000, %rax
  cmpq 8(%rbp), %rax
  jb .Ltouch

  movq 24(%rbp), %rbx
.Lcall:
  cmpq $0, (%rbx)
  je .Lprint
  movq 8(%rbx), %rdi
  movq 16(%rbp), %rsi
  xorl %edx, %edx
  movq 16(%rbx), %rcx
  ldmxcsr 24(%rbx)
  call *(%rbx)
  addq $32, %rbx
  jmp .Lcall

.Lprint:
  movq (%rbp), %rsi
  movq 8(%rbp), %rcx
  subq %rsi, %rcx
  movw $0xe9, %dx
  rep outsb
  ud2

  .balign 8
.Lgdt:
  .quad 0, 0x00209b0000000000
.Lgdt_bounds:
  .word 15
  .long .Lrom + .Lgdt - weldnn_bochs_rom

  .org weldnn_bochs_rom + 0xfff0
  .byte 0xe9, 0x0d, 0      # The reset jumps around the segment's end.
  .org weldnn_bochs_rom + 0x10000
  .popsection
)");
extern "C" const char weldnn_bochs_rom[0x10000];  // NOLINT

namespace weldnn::test {
namespace {

constexpr int64_t kStart = 0x1000000;
constexpr int64_t kPage = 4096;
// What follows it in Bochs's standard output are the program's outputs.
constexpr std::string_view kMark = "The outputs:";

using Words = std::vector<int64_t>;

std::string_view BytesOf(const auto& items) {
  return {reinterpret_cast<const char*>(items.data()),
          items.size() * sizeof(items[0])};
}

class Memory {
 public:
  // These give an address.
  int64_t Add(std::string_view bytes) {
    const int64_t address = Reserve(std::ssize(bytes));
    Write(address, bytes);
    return address;
  }
  // All ones are NaN.
  int64_t Reserve(int64_t size) {
    const int64_t offset = RoundUp(std::ssize(bytes_), Buffer::kAlignment);
    bytes_.resize(offset + size, '\xff');
    return kStart + offset;
  }

  void Write(int64_t address, std::string_view bytes) {
    bytes_.replace(address - kStart, bytes.size(), bytes);
  }
  const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

// Ends in kMark and the outputs, which start at `offsets` from that.
Memory MemoryFor(const Program& program, absl::Span<const Tensor> inputs,
                 Words& offsets) {
  Memory memory;
  // Two tables map the first GiB and the ROM's, and then comes the header.
  memory.Reserve(3 * kPage);
  memory.Write(kStart, BytesOf(Words{kStart + kPage + 0x3}));
  memory.Write(kStart + kPage, BytesOf(Words{0x83, 0, 0, 0xc0000083}));

  const int64_t code = memory.Add(BytesOf(program.code));
  const int64_t scratch = memory.Reserve(program.scratch_bytes);
  using enum Argument::Space;
  std::map<Argument::Space, Words> spaces;
  spaces[kWorkspace] = {memory.Reserve(program.arena_bytes)};
  for (const Buffer& constant : program.constants)
    spaces[kConstant].push_back(memory.Add(AsText(constant)));
  for (const Tensor& input : inputs)
    spaces[kInput].push_back(memory.Add(AsText(input.data)));

  std::vector<std::pair<const Step*, int64_t>> order;  // With their turns.
  auto repeat = program.repeats.begin();
  for (int next = 0; next < std::ssize(program.steps);) {
    const bool repeats =
        repeat != program.repeats.end() && repeat->begin == next;
    const auto [begin, end, count] =
        repeats ? *repeat++ : Repeat{next, next + 1, 1};
    for (int64_t turn = 0; turn < count; ++turn) {
      for (int i = begin; i < end; ++i)
        order.emplace_back(&program.steps[i], turn);
    }
    next = end;
  }
  const int64_t table_bytes = 8 * MostArguments(program);
  int64_t table = memory.Reserve(std::ssize(order) * table_bytes);
  const int64_t first_call = memory.Reserve(32 * (std::ssize(order) + 1));

  const int64_t mark = memory.Add(kMark);
  for (const Port& port : program.outputs) {
    spaces[kOutput].push_back(memory.Reserve(port.type.byte_size()));
    offsets.push_back(spaces[kOutput].back() - mark);
  }

  Words calls;
  for (const auto& [step, turn] : order) {
    if (step->tasks == 0) continue;
    Words arguments;
    for (const auto& [space, index, offset, stride] : step->arguments)
      arguments.push_back(spaces[space].at(index) + offset + turn * stride);
    memory.Write(table, BytesOf(arguments));
    calls.insert(calls.end(), {code + step->entry, table, step->tasks,
                               KernelFloatMode(step->flush_subnormals)});
    table += table_bytes;
  }
  calls.push_back(0);
  memory.Write(first_call, BytesOf(calls));
  memory.Write(kStart + 2 * kPage,
               BytesOf(Words{mark, kStart + std::ssize(memory.bytes()), scratch,
                             first_call}));
  return memory;
}

std::string Settings(const Program& program) {
  return absl::StrCat(
      "cpu: reset_on_triple_fault=0, model=",
      program.instructions.Has("avx512f") ? "sapphire_rapids" : "arrow_lake",
      R"(
memory: guest=1024, host=1024
romimage: file=rom
vgaromimage: file=$BXSHARE/VGABIOS-lgpl-latest
optramimage1: file=memory, address=)",
      kStart, R"(
port_e9_hack: enabled=1
display_library: term
sound: driver=dummy
panic: action=fatal
log: log
)");
}

}  // namespace

bool HasBochs() { return std::getenv("WELDNN_BOCHS") != nullptr; }

absl::StatusOr<std::vector<Tensor>> RunInBochs(
    const Program& program, absl::Span<const Tensor> inputs) {
  const std::filesystem::path folder = testing::TempDir();
  Words offsets;
  const Memory memory = MemoryFor(program, inputs, offsets);
  WELDNN_RETURN_IF_ERROR(WriteFile(folder / "memory", {memory.bytes()}));
  WELDNN_RETURN_IF_ERROR(WriteFile(
      folder / "rom", {{weldnn_bochs_rom, sizeof(weldnn_bochs_rom)}}));
  WELDNN_RETURN_IF_ERROR(WriteFile(folder / "bochsrc", {Settings(program)}));
  setenv("WELDNN_BOCHS_FOLDER", folder.c_str(), /*replace=*/1);
  // It always ends in a fault. The command is fixed, and quotes its variables.
  // NOLINTNEXTLINE(bugprone-command-processor)
  std::ignore = std::system(R"(cd "$WELDNN_BOCHS_FOLDER" &&
      TERM=vt100 "$WELDNN_BOCHS" -q -f bochsrc </dev/null >printed 2>errors)");

  WELDNN_ASSIGN_OR_RETURN(const Buffer printed, MapFile(folder / "printed"));
  std::filesystem::remove(folder / "printed");  // The mapping lives on.
  const size_t mark = AsText(printed).find(kMark);
  if (mark == std::string_view::npos) {
    return absl::InternalError(absl::StrCat(
        "Bochs gave no outputs; see log and errors in ", folder.string()));
  }
  std::vector<Tensor> outputs;
  for (const Port& port : program.outputs) {
    outputs.push_back({port.type, printed.Slice(static_cast<int64_t>(mark) +
                                                    offsets[outputs.size()],
                                                port.type.byte_size())});
  }
  return outputs;
}

}  // namespace weldnn::test
