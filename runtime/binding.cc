#include "runtime/binding.h"

#include <algorithm>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

#include "absl/strings/str_join.h"
#include "base/status.h"

namespace weldnn {
namespace {

template <typename Void>
constexpr std::string_view kRole = std::is_const_v<Void> ? "input" : "output";

template <typename Void>
std::string Describe(const NamedBuffer<Void>& buffer) {
  return absl::StrCat(kRole<Void>, " \"", buffer.name, "\"");
}

std::string ListNames(absl::Span<const Port> ports) {
  if (ports.empty()) return "none";
  return absl::StrJoin(ports, ", ", [](std::string* text, const Port& port) {
    absl::StrAppend(text, "\"", port.name, "\"");
  });
}

// Callers tend to keep the graph's order, so the search starts at `hint`.
std::optional<size_t> FindPort(absl::Span<const Port> ports,
                               std::string_view name, size_t hint) {
  if (hint < ports.size() && ports[hint].name == name) return hint;
  const auto* port = std::ranges::find(ports, name, &Port::name);
  if (port == ports.end()) return std::nullopt;
  return port - ports.begin();
}

template <typename Void>
absl::Status CheckBuffer(const NamedBuffer<Void>& buffer,
                         const TensorType& type) {
  // That is what a buffer of uint16_t says that it has.
  const bool has_bits = buffer.data_type == DataType::kFloat16 &&
                        (type.data_type == DataType::kBFloat16 ||
                         type.data_type == DataType::kUint16);
  if (buffer.data_type && buffer.data_type != type.data_type && !has_bits) {
    return Invalid(Describe(buffer), " has ", *buffer.data_type,
                   " elements, but the graph's is ", ToString(type));
  }
  if (buffer.bytes != type.byte_size()) {
    return Invalid(Describe(buffer), " has ", buffer.bytes, " bytes, but ",
                   ToString(type), " needs ", type.byte_size());
  }
  if (buffer.bytes == 0) return absl::OkStatus();
  if (buffer.data == nullptr) {
    return Invalid(Describe(buffer), " is a null pointer");
  }
  const int alignment = std::max(1, BitWidth(type.data_type) / 8);
  if ((reinterpret_cast<uintptr_t>(buffer.data) & (alignment - 1)) != 0) {
    return Invalid(Describe(buffer), " is misaligned: ", type.data_type,
                   " needs an address that is a multiple of ", alignment);
  }
  return absl::OkStatus();
}

template <typename Void>
absl::Status Bind(const Sizing& sizing, absl::Span<const Port> ports,
                  absl::Span<const NamedBuffer<Void>> buffers,
                  void** addresses) {
  const auto type_of = [&](size_t port) -> const TensorType& {
    return std::is_const_v<Void> ? sizing.input(port) : sizing.output(port);
  };
  std::fill_n(addresses, ports.size(), nullptr);
  for (size_t i = 0; i < buffers.size(); ++i) {
    const NamedBuffer<Void>& buffer = buffers[i];
    const std::optional<size_t> port = FindPort(ports, buffer.name, i);
    if (!port) {
      return Invalid("the graph has no ", Describe(buffer), "; it has ",
                     ListNames(ports));
    }
    if (addresses[*port] != nullptr) {
      return Invalid(Describe(buffer), " is given twice");
    }
    WELDNN_RETURN_IF_ERROR(CheckBuffer(buffer, type_of(*port)));
    // Nothing follows an empty one's address, but null would mean "not given".
    addresses[*port] = buffer.bytes == 0 ? static_cast<void*>(addresses)
                                         : const_cast<void*>(buffer.data);
  }
  for (size_t i = 0; i < ports.size(); ++i) {
    if (addresses[i] == nullptr) {
      return Invalid(kRole<Void>, " \"", ports[i].name, "\" is missing; it is ",
                     ToString(type_of(i)));
    }
  }
  return absl::OkStatus();
}

// Describes the first of `buffers` to share a byte with [data, data + bytes).
// The one named `twin` may share them all.
template <typename Void>
std::optional<std::string> FindOverlap(
    absl::Span<const NamedBuffer<Void>> buffers, const void* data,
    int64_t bytes, std::string_view twin = "") {
  const auto begin = reinterpret_cast<uintptr_t>(data);
  for (const NamedBuffer<Void>& buffer : buffers) {
    if (buffer.data == data && !twin.empty() && buffer.name == twin) continue;
    const auto other = reinterpret_cast<uintptr_t>(buffer.data);
    if (std::max(begin, other) <
        std::min(begin + bytes, other + buffer.bytes)) {
      return Describe(buffer);
    }
  }
  return std::nullopt;
}

std::optional<std::string> FindOverlap(absl::Span<const InputBuffer> inputs,
                                       absl::Span<const OutputBuffer> outputs,
                                       const void* data, int64_t bytes,
                                       std::string_view twin = "") {
  if (auto input = FindOverlap(inputs, data, bytes, twin)) return input;
  return FindOverlap(outputs, data, bytes);
}

// The name of the input that `output` may overwrite, or none.
std::string_view TwinOf(const Program& program, const OutputBuffer& output) {
  const std::optional<InPlace>& pair = program.in_place;
  if (!pair || program.outputs[pair->output].name != output.name) return "";
  return program.inputs[pair->input].name;
}

constexpr std::string_view kNeedsOwnMemory = ", but needs memory of its own";

}  // namespace

absl::Status BindPorts(const Sizing& sizing,
                       absl::Span<const InputBuffer> inputs,
                       absl::Span<const OutputBuffer> outputs,
                       void** addresses) {
  const Program& program = sizing.program();
  WELDNN_RETURN_IF_ERROR(Bind(sizing, program.inputs, inputs, addresses));
  WELDNN_RETURN_IF_ERROR(Bind(sizing, program.outputs, outputs,
                              addresses + program.inputs.size()));
  for (size_t i = 0; i < outputs.size(); ++i) {
    const OutputBuffer& output = outputs[i];
    if (const auto other = FindOverlap(inputs, outputs.first(i), output.data,
                                       output.bytes, TwinOf(program, output))) {
      return Invalid(Describe(output), " overlaps ", *other, kNeedsOwnMemory);
    }
  }
  return absl::OkStatus();
}

absl::Status CheckWorkspace(absl::Span<std::byte> workspace,
                            int64_t needed_bytes,
                            absl::Span<const InputBuffer> inputs,
                            absl::Span<const OutputBuffer> outputs) {
  if (std::ssize(workspace) < needed_bytes) {
    return Invalid("the workspace has ", workspace.size(),
                   " bytes, but the graph needs ", needed_bytes);
  }
  if (needed_bytes == 0) return absl::OkStatus();
  if (const auto other =
          FindOverlap(inputs, outputs, workspace.data(), needed_bytes)) {
    return Invalid("the workspace overlaps ", *other, kNeedsOwnMemory);
  }
  return absl::OkStatus();
}

}  // namespace weldnn
