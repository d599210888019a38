#include "codegen/backend/wasm_linker.h"

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <mutex>
#include <string_view>
#include <system_error>

#include "absl/cleanup/cleanup.h"
#include "base/file.h"
#include "base/status.h"
#include "lld/Common/Driver.h"
#include "llvm/Support/LEB128.h"
#include "llvm/Support/raw_ostream.h"

LLD_HAS_DRIVER(wasm)

// LLD registers every backend, for link-time optimization that we never ask
// for. These take the place of those that we do not use, which would double the
// size of the program.
#define WELDNN_LEAVE_OUT(backend)                          \
  extern "C" void LLVMInitialize##backend##TargetInfo() {} \
  extern "C" void LLVMInitialize##backend##Target() {}     \
  extern "C" void LLVMInitialize##backend##TargetMC() {}   \
  extern "C" void LLVMInitialize##backend##AsmPrinter() {} \
  extern "C" void LLVMInitialize##backend##AsmParser() {}
// NOLINTBEGIN(misc-use-internal-linkage)
WELDNN_LEAVE_OUT(AMDGPU)
WELDNN_LEAVE_OUT(ARM)
WELDNN_LEAVE_OUT(AVR)
WELDNN_LEAVE_OUT(BPF)
WELDNN_LEAVE_OUT(Hexagon)
WELDNN_LEAVE_OUT(Lanai)
WELDNN_LEAVE_OUT(LoongArch)
WELDNN_LEAVE_OUT(MSP430)
WELDNN_LEAVE_OUT(Mips)
WELDNN_LEAVE_OUT(NVPTX)
WELDNN_LEAVE_OUT(PowerPC)
WELDNN_LEAVE_OUT(RISCV)
WELDNN_LEAVE_OUT(SPIRV)
WELDNN_LEAVE_OUT(Sparc)
WELDNN_LEAVE_OUT(SystemZ)
WELDNN_LEAVE_OUT(VE)
WELDNN_LEAVE_OUT(XCore)
// NOLINTEND(misc-use-internal-linkage)

namespace weldnn::codegen {
namespace {

namespace fs = std::filesystem;

absl::Status Failure(std::string_view reason) {
  return absl::InternalError(
      absl::StrCat("could not link the kernels: ", reason));
}

// LLD reads and writes only files.
absl::StatusOr<fs::path> CreateTemporaryFolder() {
  std::error_code error;
  std::string path = fs::temp_directory_path(error) / "weldnn-XXXXXX";
  if (!error && mkdtemp(path.data()) != nullptr) return path;
  if (!error) error.assign(errno, std::generic_category());
  return absl::UnavailableError(
      "cannot create a temporary folder (see TMPDIR): " + error.message());
}

absl::Status RunLld(const std::vector<std::string>& arguments) {
  static std::mutex mutex;  // LLD's state is global.
  static bool can_run = true;
  const std::scoped_lock lock(mutex);
  if (!can_run) return Failure("LLD has crashed before");
  std::vector<const char*> words = {"wasm-ld"};
  for (const std::string& argument : arguments)
    words.push_back(argument.c_str());
  std::string messages;
  llvm::raw_string_ostream stream(messages);
  const lld::Result result =
      lld::lldMain(words, stream, stream, {{lld::Wasm, &lld::wasm::link}});
  can_run = result.canRunAgain;
  return result.retCode == 0 ? absl::OkStatus() : Failure(messages);
}

// The one import is two names, each after its length, the kind 2 for a memory,
// and the limits: their flags, and then the least number of pages.
absl::StatusOr<wasm::Module> ReadModule(std::string_view bytes) {
  constexpr std::string_view kImport = "\3env\6memory\2";
  const size_t found = bytes.find(kImport);
  if (found == std::string_view::npos) return Failure("no memory is imported");
  const size_t limits = found + kImport.size();
  const uint64_t pages = llvm::decodeULEB128(
      reinterpret_cast<const uint8_t*>(bytes.data()) + limits + 1);
  return wasm::Module{std::string(bytes), static_cast<int64_t>(limits),
                      static_cast<int64_t>(pages) * wasm::kPageBytes};
}

}  // namespace

absl::StatusOr<wasm::Module> LinkWasm(const std::vector<std::string>& objects) {
  WELDNN_ASSIGN_OR_RETURN(const fs::path folder, CreateTemporaryFolder());
  const absl::Cleanup remove = [&] {
    std::error_code ignored;
    fs::remove_all(folder, ignored);
  };
  const fs::path output = folder / "module.wasm";
  std::vector<std::string> arguments = {
      "--no-entry", "--import-memory",
      // A memory that is shared must have a maximum.
      absl::StrCat("--max-memory=", wasm::kMaxMemoryBytes),
      absl::StrCat("--global-base=", wasm::kLowestAddress),
      // The loader gives each thread a stack.
      "--export=__stack_pointer", "-zstack-size=16", "--strip-all",
      "--compress-relocations", "--threads=1", "-o", output};
  for (size_t i = 0; i < objects.size(); ++i) {
    arguments.push_back(folder / absl::StrCat(i, ".o"));
    WELDNN_RETURN_IF_ERROR(WriteFile(arguments.back(), {objects[i]}));
  }
  WELDNN_RETURN_IF_ERROR(RunLld(arguments));
  WELDNN_ASSIGN_OR_RETURN(const Buffer file, MapFile(output));
  return ReadModule(AsText(file));
}

}  // namespace weldnn::codegen
