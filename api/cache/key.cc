#include "api/cache/key.h"

#include <link.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/arithmetic.h"
#include "base/dim.h"
#include "base/file.h"
#include "base/fork.h"
#include "codegen/backend/targets.h"
#include "runtime/checksum.h"

namespace weldnn {
namespace {

std::string_view FindBuildId(std::string_view notes, int64_t alignment) {
  while (notes.size() >= sizeof(ElfW(Nhdr))) {
    ElfW(Nhdr) note;
    std::memcpy(&note, notes.data(), sizeof(note));
    const size_t start = RoundUp(sizeof(note) + note.n_namesz, alignment);
    const size_t end = RoundUp(start + note.n_descsz, alignment);
    if (end > notes.size()) break;
    if (note.n_type == NT_GNU_BUILD_ID &&
        notes.substr(sizeof(note)).starts_with(ELF_NOTE_GNU))
      return notes.substr(start, note.n_descsz);
    notes.remove_prefix(end);
  }
  return "";
}

// The linker's hash of the program or library that holds this code, and LLVM.
std::string_view BuildId() {
  std::string_view id;
  const auto visit = [](dl_phdr_info* module, size_t /*size*/, void* result) {
    const absl::Span<const ElfW(Phdr)> segments(module->dlpi_phdr,
                                                module->dlpi_phnum);
    const auto here = reinterpret_cast<uintptr_t>(&BuildId) - module->dlpi_addr;
    if (std::ranges::none_of(segments, [&](const ElfW(Phdr) & x) {
          return x.p_type == PT_LOAD && here - x.p_vaddr < x.p_memsz;
        }))
      return 0;
    auto& found = *static_cast<std::string_view*>(result);
    for (const ElfW(Phdr) & x : segments) {
      if (x.p_type != PT_NOTE || !found.empty()) continue;
      const uintptr_t address = module->dlpi_addr + x.p_vaddr;
      // NOLINTNEXTLINE(performance-no-int-to-ptr)
      const auto* notes = reinterpret_cast<const char*>(address);
      found = FindBuildId({notes, x.p_memsz}, std::max<int64_t>(x.p_align, 4));
    }
    return 1;
  };
  const ForkDelay delay;  // The C library does not free its lock in a child.
  dl_iterate_phdr(visit, &id);
  return id;
}

// Each field comes with its length, so two lists never make one text.
class Fields {
 public:
  template <typename... Values>
  void Add(const Values&... values) {
    for (const std::string& field : {absl::StrCat(values)...})
      absl::StrAppend(&text_, field.size(), ":", field);
    text_ += '\n';
  }
  // Not as it is printed, since a name may look like a formula.
  void AddSize(const Dim& size) {
    if (size.is_number()) {
      Add(size.number());
    } else if (const Symbol* symbol = AsSymbol(size)) {
      const auto& [min, max, hint] = symbol->options;
      Add("symbol", symbol->name, min, max, hint);
    } else if (HasNoValue(size)) {
      Add("no value");
    } else {
      const auto [kind, a, b] = OperationOf(size);
      Add("operation", static_cast<int>(kind));
      AddSize(a);
      AddSize(b);
    }
  }
  void AddSizes(const Dims& sizes) {
    Add("sizes", sizes.size());
    for (const Dim& size : sizes) AddSize(size);
  }
  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

void AddGraph(const Graph& graph, ThreadPool& pool, Fields& fields) {
  // The pool's work must not throw, and so must not allocate.
  std::vector<std::array<uint64_t, 2>> contents(graph.values.size());
  pool.ParallelFor(std::ssize(contents), [&](int, int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      const std::optional<Buffer>& constant = graph.values[i].constant;
      if (!constant) continue;
      contents[i] = Fingerprint(AsText(*constant));
      constant->Evict();
    }
  });
  // Constants in the same memory are merged, which changes the kernels.
  std::map<const std::byte*, size_t> first_at;
  for (size_t i = 0; i < contents.size(); ++i) {
    const auto& [type, constant] = graph.values[i];
    fields.Add(
        "value", Name(type.data_type), contents[i][0], contents[i][1],
        constant ? first_at.try_emplace(constant->data(), i).first->second : i);
    fields.AddSizes(type.shape);
  }
  for (const auto& [op, operands, attributes, results, label] : graph.nodes) {
    fields.Add(Name(op), absl::StrJoin(operands, ","),
               absl::StrJoin(results, ","), label);
    for (const auto& [name, value] : attributes.entries())
      fields.Add(name, value.index(), ToString(value));
    for (const auto& [name, value] : attributes.open_entries()) {
      fields.Add("open", name, value.index());
      const Dim* size = std::get_if<Dim>(&value);
      fields.AddSizes(size != nullptr ? Dims{*size} : std::get<Dims>(value));
    }
  }
  for (const auto& [left, relation, right, kind, reason] : graph.constraints) {
    fields.Add("constraint", static_cast<int>(relation), static_cast<int>(kind),
               reason);
    fields.AddSizes({left, right});
  }
  for (const auto& [name, value] : graph.inputs)
    fields.Add("input", name, value);
  for (const auto& [name, value] : graph.outputs)
    fields.Add("output", name, value);
}

void AddPorts(const PortTypes& ports, Fields& fields) {
  fields.Add("ports", ports.size());
  for (const auto& [name, type] : ports) {
    fields.Add(name, Name(type.data_type));
    fields.AddSizes(type.shape);
  }
}

}  // namespace

std::optional<std::string> CacheKey(const Graph& graph,
                                    const CompilerOptions& options,
                                    Stored stored, ThreadPool& pool) {
  const std::string_view build = BuildId();
  if (build.empty()) return std::nullopt;
  // A new member of either struct fails to compile here until it is named.
  const auto& [fuse, strict, precision, threads, target, ports, in_place,
               weights, compile_threads, allocate_weights, on_progress] =
      options;
  const auto [name, instructions, tuning, lanes, registers, has_fma,
              converts_float16, dots, l1_bytes, l2_bytes, weight_rate] =
      target.value_or(codegen::HostTarget());
  Fields fields;
  fields.Add(build, fuse, strict, static_cast<int>(precision), threads,
             in_place, static_cast<int>(stored));
  fields.Add(name, instructions.architecture,
             absl::StrJoin(instructions.features, ","), tuning, lanes,
             registers, has_fma, converts_float16, l1_bytes, l2_bytes,
             weight_rate);
  for (const DotInstruction& dot : dots)
    fields.Add(Name(dot.first), Name(dot.second), dot.intrinsic);
  AddGraph(graph, pool, fields);
  // The ports' shapes tell the growths.
  const auto [inputs, outputs, growths] = ports ? *ports : InterfaceOf(graph);
  AddPorts(inputs, fields);
  AddPorts(outputs, fields);
  const auto [high, low] = Fingerprint(fields.text());
  return absl::StrCat(absl::Hex(high, absl::kZeroPad16),
                      absl::Hex(low, absl::kZeroPad16));
}

}  // namespace weldnn
