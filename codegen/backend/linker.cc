#include "codegen/backend/linker.h"

#include <algorithm>
#include <cstring>

#include "base/arithmetic.h"
#include "base/status.h"
#include "llvm/ExecutionEngine/RuntimeDyld.h"
#include "llvm/Object/ObjectFile.h"

namespace weldnn::codegen {
namespace {

// Gives RuntimeDyld one block of memory for all sections, and no symbols.
class Image : public llvm::RuntimeDyld::MemoryManager,
              public llvm::LegacyJITSymbolResolver {
 public:
  bool needsToReserveAllocationSpace() override { return true; }
  void reserveAllocationSpace(uintptr_t code, llvm::Align /*code_alignment*/,
                              uintptr_t constants,
                              llvm::Align /*constants_alignment*/,
                              uintptr_t data,
                              llvm::Align /*data_alignment*/) override {
    lines_.resize((code + constants + data) / sizeof(Line) + kMaxSections);
  }
  uint8_t* allocateCodeSection(uintptr_t size, unsigned /*alignment*/,
                               unsigned /*id*/,
                               llvm::StringRef /*name*/) override {
    uint8_t* section = reinterpret_cast<uint8_t*>(lines_.data()) + used_;
    used_ += RoundUp(static_cast<int64_t>(size), Code::kAlignment);
    return section;
  }
  uint8_t* allocateDataSection(uintptr_t size, unsigned alignment, unsigned id,
                               llvm::StringRef name,
                               bool /*read_only*/) override {
    return allocateCodeSection(size, alignment, id, name);
  }
  void registerEHFrames(uint8_t* /*frames*/, uint64_t /*address*/,
                        size_t /*size*/) override {}
  void deregisterEHFrames() override {}
  bool finalizeMemory(std::string* /*error*/) override { return false; }
  llvm::JITSymbol findSymbol(const std::string& /*name*/) override {
    return nullptr;
  }
  llvm::JITSymbol findSymbolInLogicalDylib(
      const std::string& /*name*/) override {
    return nullptr;
  }

  Code Finish(const void* entry) const {
    const auto* start = reinterpret_cast<const std::byte*>(lines_.data());
    return {{start, start + used_},
            static_cast<const std::byte*>(entry) - start};
  }

 private:
  // Each may waste a line. There is code, a pool for each size of constant, and
  // the tables.
  static constexpr int kMaxSections = 16;
  struct alignas(Code::kAlignment) Line {
    std::array<std::byte, Code::kAlignment> bytes;
  };
  std::vector<Line> lines_;
  int64_t used_ = 0;
};

absl::Status Failure(const std::string& reason) {
  return absl::InternalError("could not link a kernel: " + reason);
}

}  // namespace

absl::StatusOr<Code> Link(std::string_view object, std::string_view entry) {
  auto file = llvm::object::ObjectFile::createObjectFile(
      llvm::MemoryBufferRef(object, "kernel"));
  if (!file) return Failure(llvm::toString(file.takeError()));
  Image image;
  llvm::RuntimeDyld linker(image, image);
  linker.loadObject(**file);
  if (!linker.hasError()) linker.resolveRelocations();
  if (linker.hasError()) return Failure(linker.getErrorString().str());
  return image.Finish(linker.getSymbolLocalAddress(entry));
}

}  // namespace weldnn::codegen
