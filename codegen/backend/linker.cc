// LLVM's RuntimeDyld would do this, but it gets AArch64's literal loads wrong,
// and it accepts references that tie the code to one address.

#include "codegen/backend/linker.h"

#include <map>
#include <optional>
#include <string>

#include "base/arithmetic.h"
#include "base/status.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/Endian.h"

namespace weldnn::codegen {
namespace {

namespace elf = llvm::ELF;
using llvm::object::ELFRelocationRef;
using llvm::object::ELFSectionRef;
using llvm::object::ObjectFile;
using llvm::object::SymbolRef;

template <typename... Parts>
absl::Status Failure(const Parts&... reason) {
  return absl::InternalError(
      absl::StrCat("could not link a kernel: ", reason...));
}

// The bits that say `distance` in the word that a relocation of this type is
// for, as each processor's ELF ABI has them. Nothing if it cannot be said.
std::optional<uint32_t> Encode(bool is_x86, uint64_t type, int64_t distance) {
  const auto bits = static_cast<uint32_t>(distance);
  if (is_x86 ? type == elf::R_X86_64_PC32 : type == elf::R_AARCH64_PREL32)
    return llvm::isInt<32>(distance) ? std::optional(bits) : std::nullopt;
  if (is_x86 || !llvm::isInt<21>(distance)) return std::nullopt;
  const uint32_t words = (bits >> 2 & 0x7ffff) << 5;
  if (type == elf::R_AARCH64_ADR_PREL_LO21) return words | (bits & 3) << 29;
  if (type == elf::R_AARCH64_LD_PREL_LO19 && distance % 4 == 0) return words;
  return std::nullopt;
}

// The object file is the code generator's own, and so is well-formed.
class Image {
 public:
  explicit Image(const ObjectFile& file) : file_(file) {
    for (const ELFSectionRef section : file.sections()) {
      if ((section.getFlags() & elf::SHF_ALLOC) == 0) continue;
      const llvm::StringRef contents = llvm::cantFail(section.getContents());
      const auto* bytes = reinterpret_cast<const std::byte*>(contents.data());
      code_.bytes.resize(RoundUp(std::ssize(code_.bytes), Code::kAlignment));
      starts_[section.getIndex()] = std::ssize(code_.bytes);
      code_.bytes.insert(code_.bytes.end(), bytes, bytes + contents.size());
    }
  }

  absl::StatusOr<Code> Link(std::string_view entry) && {
    for (const ELFSectionRef section : file_.sections()) {
      for (const ELFRelocationRef relocation : section.relocations()) {
        const auto patched = llvm::cantFail(section.getRelocatedSection());
        WELDNN_RETURN_IF_ERROR(Apply(relocation, starts_[patched->getIndex()]));
      }
    }
    for (const SymbolRef symbol : file_.symbols()) {
      if (NameOf(symbol) != entry) continue;
      WELDNN_ASSIGN_OR_RETURN(code_.entry, PlaceOf(symbol));
      return std::move(code_);
    }
    return Failure("it has no symbol ", entry);
  }

 private:
  static std::string_view NameOf(const SymbolRef& symbol) {
    return llvm::cantFail(symbol.getName());
  }

  absl::StatusOr<int64_t> PlaceOf(const SymbolRef& symbol) const {
    const auto section = llvm::cantFail(symbol.getSection());
    if (section == file_.section_end())
      return Failure("it refers to ", NameOf(symbol));
    return starts_.at(section->getIndex()) + llvm::cantFail(symbol.getValue());
  }

  absl::Status Apply(const ELFRelocationRef& relocation, int64_t start) {
    WELDNN_ASSIGN_OR_RETURN(const int64_t target,
                            PlaceOf(*relocation.getSymbol()));
    const int64_t place = start + relocation.getOffset();
    const std::optional<uint32_t> bits =
        Encode(file_.getArch() == llvm::Triple::x86_64, relocation.getType(),
               target + llvm::cantFail(relocation.getAddend()) - place);
    if (!bits) {
      return Failure("a reference of type ", relocation.getType(),
                     " is not relative, or too far");
    }
    std::byte* word = &code_.bytes[place];
    llvm::support::endian::write32le(
        word, llvm::support::endian::read32le(word) | *bits);
    return absl::OkStatus();
  }

  const ObjectFile& file_;
  std::map<uint64_t, int64_t> starts_;  // By the section's index.
  Code code_;
};

}  // namespace

absl::StatusOr<Code> Link(std::string_view object, std::string_view entry) {
  auto file =
      ObjectFile::createObjectFile(llvm::MemoryBufferRef(object, "kernel"));
  if (!file) return Failure(llvm::toString(file.takeError()));
  return Image(**file).Link(entry);
}

}  // namespace weldnn::codegen
