// Network::Check for native code. tests/wasm links its own in its place.

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "api/compiler.h"
#include "base/arithmetic.h"
#include "codegen/backend/targets.h"
#include "graph/printer.h"
#include "graph/reference/evaluate.h"
#include "gtest/gtest.h"
#include "runtime/executable.h"
#include "tests/differential/is_close.h"
#include "tests/differential/network.h"
#include "tests/targets/run.h"

namespace weldnn::test {
namespace {

// Filled with ones, which is NaN, and followed by a page that faults.
Buffer Guarded(int64_t bytes) {
  const int64_t page = sysconf(_SC_PAGESIZE);
  const int64_t usable = RoundUp(bytes, page);
  auto* pages = static_cast<char*>(mmap(nullptr, usable + 2 * page, PROT_NONE,
                                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  mprotect(pages + page, usable, PROT_READ | PROT_WRITE);
  std::memset(pages + page, 0xff, usable);
  const std::shared_ptr<void> owner(
      pages, [=](void* start) { munmap(start, usable + 2 * page); });
  return {owner, pages + page + usable - bytes, bytes};
}

absl::StatusOr<std::vector<Tensor>> CompileAndRun(
    const Graph& graph, const std::vector<Tensor>& values,
    const CompilerOptions& options) {
  WELDNN_ASSIGN_OR_RETURN(Program program, CompileProgram(graph, options));
  if (program.instructions.architecture == kAArch64)
    return RunOnAArch64(program, values);
  WELDNN_ASSIGN_OR_RETURN(std::shared_ptr<ThreadPool> pool,
                          ThreadPool::Create(options.threads));
  WELDNN_ASSIGN_OR_RETURN(const auto executable,
                          Executable::Load(std::move(program), pool));
  std::vector<Buffer> copies;
  std::vector<InputBuffer> inputs;
  for (size_t i = 0; i < values.size(); ++i) {
    Buffer& copy = copies.emplace_back(Guarded(values[i].data.size()));
    std::memcpy(copy.mutable_data(), values[i].data.data(), copy.size());
    inputs.emplace_back(graph.inputs[i].name, copy.data(), copy.size());
  }
  std::vector<Tensor> results;
  std::vector<OutputBuffer> outputs;
  for (const Port& port : executable->program().outputs) {
    Buffer& data =
        results.emplace_back(port.type, Guarded(port.type.byte_size())).data;
    outputs.emplace_back(port.name, data.mutable_data(), data.size());
  }
  Buffer workspace = Guarded(executable->workspace_bytes());
  WELDNN_RETURN_IF_ERROR(executable->Run(
      inputs, outputs,
      {workspace.mutable_data(), static_cast<size_t>(workspace.size())}));
  for (size_t i = 0; i < values.size(); ++i) {
    if (std::memcmp(copies[i].data(), values[i].data.data(),
                    copies[i].size()) != 0)
      return absl::InternalError("an input was written");
  }
  return results;
}

// The CPU that a variant is compiled for. With tiny caches, small graphs are
// cut into blocks too.
Target SmallTarget(std::string_view name) {
  Target target = codegen::FindTarget(name).value();
  target.l1_bytes = 4 << 10;
  target.l2_bytes = 32 << 10;
  return target;
}

// AVX-512 if the host has it. Otherwise its tiles, whose vectors LLVM splits.
Target WideTarget() {
  Target wide = codegen::FindTarget("x86-64-v4").value();
  if (!CanRunHere(wide)) {
    const Target host = codegen::HostTarget();
    wide.instructions = host.instructions;
    wide.has_fma = host.has_fma;
    wide.converts_float16 = host.converts_float16;
  }
  return wide;
}

CompilerOptions Variant(uint32_t number) {
  if (number % 4 == 0) return {.fuse = false, .threads = 2};
  return {.threads = 2,
          .target = number % 4 == 1   ? WideTarget()
                    : number % 4 == 2 ? SmallTarget("x86-64-v2")
                                      : codegen::FindTarget("aarch64").value()};
}

}  // namespace

void Network::Check(const std::vector<Operand>& outputs) const {
  ASSERT_TRUE(status().ok()) << status();
  const Graph graph = Finish(outputs);
  SCOPED_TRACE(absl::StrCat("seed ", variant_, "\n", ToString(graph)));
  const std::vector<Tensor> expected =
      EvaluateReference(graph, inputs_).value();

  std::vector<std::vector<Tensor>> runs;
  for (const CompilerOptions& options :
       {CompilerOptions{}, CompilerOptions{.threads = 3}, Variant(variant_)}) {
    const auto actual = CompileAndRun(graph, inputs_, options);
    ASSERT_TRUE(actual.ok()) << actual.status();
    for (size_t i = 0; i < expected.size(); ++i) {
      ASSERT_TRUE(IsClose((*actual)[i], expected[i]))
          << "output " << i << " in run " << runs.size() << " of\n"
          << CompileToText(graph, options, Stage::kGraph).value();
    }
    runs.push_back(*actual);
  }
  for (size_t i = 0; i < expected.size(); ++i) {
    ASSERT_EQ(std::memcmp(runs[0][i].data.data(), runs[1][i].data.data(),
                          expected[i].data.size()),
              0)
        << "the threads change output " << i;
  }
}

}  // namespace weldnn::test
