// The conformance cases, compiled for the targets that are not the host.

#include "api/driver/driver.h"
#include "base/status.h"
#include "codegen/backend/targets.h"
#include "gtest/gtest.h"
#include "tests/api/run_compiled.h"
#include "tests/conformance/harness.h"
#include "tests/targets/run.h"
#include "weldnn/context.h"
#include "weldnn/offline.h"

namespace weldnn::conformance {
namespace {

absl::StatusOr<std::vector<Tensor>> RunEmulated(
    const Graph& graph, absl::Span<const Tensor> inputs) {
  WELDNN_ASSIGN_OR_RETURN(const Target target, codegen::FindTarget("aarch64"));
  WELDNN_ASSIGN_OR_RETURN(
      const Program program,
      CompileProgram(graph, {.threads = 2, .target = target}));
  return test::RunOnAArch64(program, inputs);
}

// Through a .weld file.
bool RegisterNative(const std::string& suite, const std::string& target) {
  if (!test::CanRunHere(codegen::FindTarget(target)->instructions))
    return false;
  const auto run = [target](const Graph& graph, absl::Span<const Tensor> inputs)
      -> absl::StatusOr<std::vector<Tensor>> {
    const std::string path = testing::TempDir() + "/native.weld";
    WELDNN_RETURN_IF_ERROR(CompileToFile(graph, path, {target}));
    WELDNN_ASSIGN_OR_RETURN(const Context context, Context::Create());
    WELDNN_ASSIGN_OR_RETURN(const CompiledGraph loaded, context.Load(path));
    return RunInOrder(loaded, inputs);
  };
  return RegisterCases(suite, "conformance/compute", run);
}

const bool kAArch64Cases =
    RegisterCases("AArch64", "conformance/compute", RunEmulated);
const bool kLevel2 = RegisterNative("X86Level2", "x86-64-v2");
const bool kLevel4 = RegisterNative("X86Level4", "x86-64-v4");

TEST(X86Level4Code, IsExecuted) {
  if (!kLevel4) GTEST_SKIP() << "It takes a CPU with AVX-512, and the cases.";
  EXPECT_EQ(codegen::HostTarget().lanes, 16);
}

}  // namespace
}  // namespace weldnn::conformance
