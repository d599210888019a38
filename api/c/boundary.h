// What each function of the C ABI does on its way in and out: checks pointers,
// converts values, and turns errors and exceptions into a status.

#ifndef WELDNN_API_C_BOUNDARY_H_
#define WELDNN_API_C_BOUNDARY_H_

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <string_view>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "base/status.h"
#include "weldnn/port.h"
#include "weldnn/weldnn_c.h"

// Returns an error that names the first of these pointers to be null.
#define WELDNN_REQUIRE(...) \
  WELDNN_RETURN_IF_ERROR(::weldnn::c::CheckNotNull(#__VA_ARGS__, {__VA_ARGS__}))

namespace weldnn::c {

// Runs `work`, and keeps its error for weldnn_last_error.
weldnn_status Call(absl::FunctionRef<absl::Status()> work) noexcept;

// The same, where `make` gives what a new handle is made of.
template <typename Handle, typename Make>
weldnn_status Create(Handle** result, Make make) {
  return Call([&]() -> absl::Status {
    if (result == nullptr) return Invalid("the place for the handle is null");
    *result = nullptr;
    WELDNN_ASSIGN_OR_RETURN(auto value, make());
    *result = new Handle{std::move(value)};
    return absl::OkStatus();
  });
}

// `names` has one for each pointer, with ", " between them.
absl::Status CheckNotNull(std::string_view names,
                          std::initializer_list<const void*> pointers);

template <typename T>
absl::StatusOr<absl::Span<const T>> ToSpan(std::string_view name,
                                           const T* items, size_t count) {
  if (items == nullptr && count > 0) return Invalid(name, " is null");
  return absl::MakeConstSpan(items, count);
}

// For an array of structs that each have a name.
template <typename T>
absl::StatusOr<absl::Span<const T>> ToNamed(std::string_view name,
                                            const T* items, size_t count) {
  WELDNN_ASSIGN_OR_RETURN(const auto span, ToSpan(name, items, count));
  if (std::ranges::count(span, nullptr, &T::name) > 0)
    return Invalid("a name in ", name, " is null");
  return span;
}

// A struct that starts with its size, from a program that was built for any
// version. What the program's lacks is zero; what ours lacks must be.
template <typename Struct>
absl::StatusOr<Struct> ReadSized(const Struct* given) {
  constexpr size_t kMaxSize = 4096;
  Struct known = {};
  if (given == nullptr) return known;
  if (given->size < sizeof(size_t) || given->size > kMaxSize ||
      given->size % alignof(Struct) != 0)
    return Invalid("size is ", given->size,
                   ", but must be the struct's sizeof");
  std::memcpy(&known, given, std::min(given->size, sizeof(Struct)));
  const std::string_view bytes(reinterpret_cast<const char*>(given),
                               given->size);
  if (bytes.find_first_not_of('\0', sizeof(Struct)) != std::string_view::npos)
    return absl::UnimplementedError("an option needs a newer WeldNN");
  return known;
}

absl::Status CheckFlags(std::string_view name, uint64_t flags, uint64_t known);

absl::StatusOr<TensorType> FromC(const weldnn_tensor_type& type);
// It refers to the shape of `type`.
weldnn_tensor_type ToC(const TensorType& type);

// It refers to `ports`.
class PortList {
 public:
  explicit PortList(absl::Span<const Port> ports);
  weldnn_ports view() const { return {items_.size(), items_.data()}; }

 private:
  std::vector<weldnn_port> items_;
};

// The buffers of a run. For most graphs, they take no allocation.
struct Buffers {
  absl::InlinedVector<InputBuffer, 16> inputs;
  absl::InlinedVector<OutputBuffer, 16> outputs;
};
absl::StatusOr<Buffers> ToBuffers(const weldnn_input* inputs,
                                  size_t input_count,
                                  const weldnn_output* outputs,
                                  size_t output_count);

}  // namespace weldnn::c

#endif  // WELDNN_API_C_BOUNDARY_H_
