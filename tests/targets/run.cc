#include "tests/targets/run.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <string>

#include "base/file.h"
#include "base/status.h"
#include "gtest/gtest.h"
#include "runtime/weld/writer.h"
#include "tests/targets/bochs.h"
#include "tests/targets/child.h"

namespace weldnn::test {
namespace {

absl::Status AskDriver(const std::filesystem::path& folder,
                       const std::string& cpu) {
  static std::map<std::string, Child> drivers;
  const std::vector<std::string> command = {"tests/targets/emulate", cpu,
                                            "tests/targets/aarch64/driver"};
  absl::Status status =
      drivers.try_emplace(cpu, command).first->second.Ask(folder.string());
  if (absl::IsUnavailable(status)) drivers.erase(cpu);
  return status;
}

}  // namespace

bool CanRunHere(const InstructionSet& instructions) {
  const InstructionSet host = HostInstructionSet();
  return instructions.architecture == host.architecture &&
         std::ranges::all_of(instructions.features,
                             [&](const std::string& x) { return host.Has(x); });
}

bool CanRun(const Target& target) {
  return CanRunHere(target.instructions) || HasBochs() ||
         target.instructions.architecture == kAArch64;
}

absl::StatusOr<std::vector<Tensor>> RunOnAArch64(
    const Program& program, absl::Span<const Tensor> inputs, std::string cpu) {
  if (cpu.empty())
    cpu = program.instructions.features.empty() ? "cortex-a53" : "neoverse-n2";
  const std::filesystem::path folder = testing::TempDir();
  std::vector<std::string_view> parts;
  for (const Tensor& input : inputs) parts.push_back(AsText(input.data));
  WELDNN_RETURN_IF_ERROR(WriteFile(folder / "inputs", parts));
  WELDNN_RETURN_IF_ERROR(weld::Write(folder / "model.weld", {&program, 1}));
  WELDNN_RETURN_IF_ERROR(AskDriver(folder, cpu));

  WELDNN_ASSIGN_OR_RETURN(const Buffer bytes, MapFile(folder / "outputs"));
  std::filesystem::remove(folder / "outputs");  // The mapping lives on.
  std::vector<Tensor> outputs;
  int64_t offset = 0;
  for (const Port& port : program.outputs) {
    outputs.push_back({port.type, bytes.Slice(offset, port.type.byte_size())});
    offset += port.type.byte_size();
  }
  return outputs;
}

}  // namespace weldnn::test
