// The helper's side: it confines itself, and compiles what it is sent.

#include <malloc.h>
#include <poll.h>

#include <array>
#include <csignal>
#include <cstring>
#include <memory>
#include <new>
#include <utility>

#include "api/driver/phase.h"
#include "api/sandbox/confine.h"
#include "api/sandbox/protocol.h"
#include "api/sandbox/request.h"
#include "api/sandbox/shared_memory.h"
#include "base/huge_page.h"
#include "base/memory_budget.h"
#include "base/status.h"
#include "codegen/backend/headroom.h"
#include "passes/pack/weight_store.h"
#include "runtime/weld/writer.h"
#include "weldnn/weldnn_c.h"

namespace weldnn::sandbox {
namespace {

// Allocates nothing.
[[noreturn]] void EndWith(absl::StatusCode code, std::string_view words) {
  std::array<char, 64> packet = {static_cast<char>(code)};
  Send(STDIN_FILENO,
       {packet.data(), 1 + words.copy(&packet[1], packet.size() - 1)});
  _exit(1);
}

// LLVM cannot be unwound, so there is no throwing of std::bad_alloc.
[[noreturn]] void EndForWantOfMemory() {
  EndWith(absl::StatusCode::kResourceExhausted, "out of memory");
}

// An embedder that ignores SIGCHLD could not learn this otherwise.
void ReportCrash(int signal) {
  // LLVM aborts when malloc fails.
  if (signal == SIGABRT && errno == ENOMEM) EndForWantOfMemory();
  EndWith(absl::StatusCode::kAborted, signal == SIGABRT ? "it aborted"
                                      : signal == SIGSEGV || signal == SIGBUS
                                          ? "it crashed on a bad address"
                                          : "it crashed on a bad instruction");
}

absl::Status Serve(Job job) {
  WELDNN_ASSIGN_OR_RETURN(Buffer bytes,
                          Map(std::exchange(job.request, Descriptor())));
  WELDNN_ASSIGN_OR_RETURN(Request request, Decode(std::exchange(bytes, {})));
  const auto budget =
      std::make_shared<MemoryBudget>(request.used_bytes + request.free_bytes);
  WELDNN_ASSIGN_OR_RETURN(const auto used, budget->Charge(request.used_bytes));
  const MemoryBudget::Scope scope(budget.get());

  passes::WeightStore weights;
  if (request.shares_weights) request.options.weights = &weights;
  // The weights are packed where the embedder will read them. Any later ones
  // are a loop's.
  Buffer annex;
  MemoryBudget::Receipt annex_receipt;
  request.options.allocate_weights =
      [&](int64_t size) -> absl::StatusOr<Buffer> {
    if (annex.size() > 0 || size < kHugePage) return Buffer::Allocate(size);
    WELDNN_ASSIGN_OR_RETURN(annex_receipt, budget->Charge(size));
    WELDNN_ASSIGN_OR_RETURN(
        annex,
        Reserve(job.annex, size, Phase{"packing weights", request.options}));
    return annex;
  };
  WELDNN_ASSIGN_OR_RETURN(const Program program,
                          CompileProgram(request.graph, request.options));
  const weld::Sink reply = [&](absl::Span<const std::string_view> parts) {
    return Fill(job.reply, parts, Phase{"replying", request.options});
  };
  return weld::Write(reply, {&program, 1}, {.annex = annex});
}

// Gives free memory back to the system, unless more work comes soon.
void Rest() {
  constexpr int kSoonMilliseconds = 200;
  pollfd socket = {STDIN_FILENO, POLLIN};
  if (poll(&socket, 1, kSoonMilliseconds) == 0) malloc_trim(0);
}

int Main() {
  Limits limits;
  const std::optional<std::string> first = Receive(STDIN_FILENO);
  if (!first || first->size() != sizeof(limits)) return 2;
  std::memcpy(&limits, first->data(), sizeof(limits));

  std::set_new_handler(EndForWantOfMemory);
  for (const int crash : {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP})
    std::signal(crash, ReportCrash);
  codegen::WaiveHeadroom();
  const absl::Status confined = Confine(limits);
  Send(STDIN_FILENO, confined.ok() ? WELDNN_VERSION : confined.message());
  if (!confined.ok()) return 1;

  while (std::optional<Job> job = ReceiveJob(STDIN_FILENO)) {
    const absl::Status status = Serve(*std::move(job));
    Send(STDIN_FILENO,
         static_cast<char>(status.code()) + std::string(status.message()));
    Rest();
  }
  return 0;
}

}  // namespace
}  // namespace weldnn::sandbox

int weldnn_helper_main() { return weldnn::sandbox::Main(); }
