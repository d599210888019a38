// A faulty helper. Its reply to any job is the file that is named like itself,
// with ".weld". If there is none, it claims that the context is lost. Named
// "writer", it keeps its reply mapped for writing, and named "annex-writer",
// the annex.

#include <sys/mman.h>

#include <string>

#include "api/sandbox/protocol.h"
#include "api/sandbox/shared_memory.h"
#include "base/file.h"
#include "weldnn/weldnn_c.h"

int main(int /*argc*/, char** argv) {
  namespace sandbox = weldnn::sandbox;
  const std::string self = argv[0];
  sandbox::Receive(STDIN_FILENO);
  sandbox::Send(STDIN_FILENO, WELDNN_VERSION);
  while (const auto job = sandbox::ReceiveJob(STDIN_FILENO)) {
    auto code = absl::StatusCode::kFailedPrecondition;
    if (const auto file = weldnn::MapFile(self + ".weld"); file.ok())
      code = Fill(job->reply, {AsText(*file)}, weldnn::RunInTurn).code();
    const auto& kept = self.ends_with("annex-writer") ? job->annex : job->reply;
    if (self.ends_with("writer") && mmap(nullptr, 1, PROT_WRITE, MAP_SHARED,
                                         kept.number(), 0) == MAP_FAILED)
      return 1;
    sandbox::Send(STDIN_FILENO, std::string(1, static_cast<char>(code)));
  }
}
