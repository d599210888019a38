#include "api/c/boundary.h"

#include <pthread.h>

#include <cstdlib>
#include <exception>

#include "absl/strings/str_split.h"
#include "base/element.h"
#include "base/fork.h"
#include "base/out_of_memory.h"

namespace weldnn::c {
namespace {

static_assert(kAllDataTypes[WELDNN_FLOAT16] == DataType::kFloat16 &&
              kAllDataTypes[WELDNN_INT64] == DataType::kInt64 &&
              kAllDataTypes[WELDNN_UINT4] == DataType::kUint4 &&
              kAllDataTypes[WELDNN_UINT16] == DataType::kUint16);

thread_local const char* last_error = "";

// A copy that lasts until this thread's next call, or null. It is no
// thread_local string, since glibc aborts if it has no memory to register the
// destructor of one.
const char* KeepForThread(std::string_view text) {
  const ForkDelay delay;
  static pthread_key_t key;
  static const bool has_key = pthread_key_create(&key, std::free) == 0;
  if (!has_key) return nullptr;
  char* copy = strndup(text.data(), text.size());
  void* before = pthread_getspecific(key);
  if (copy == nullptr || pthread_setspecific(key, copy) != 0) {
    std::free(copy);
    return nullptr;
  }
  std::free(before);
  return copy;
}

weldnn_status ToC(absl::StatusCode code) {
  switch (code) {
    case absl::StatusCode::kInvalidArgument:
      return WELDNN_INVALID_ARGUMENT;
    case absl::StatusCode::kNotFound:
      return WELDNN_NOT_FOUND;
    case absl::StatusCode::kUnimplemented:
      return WELDNN_UNSUPPORTED;
    case absl::StatusCode::kDataLoss:
      return WELDNN_DAMAGED;
    case absl::StatusCode::kResourceExhausted:
      return WELDNN_OUT_OF_RESOURCES;
    case absl::StatusCode::kFailedPrecondition:
      return WELDNN_CONTEXT_LOST;
    case absl::StatusCode::kCancelled:
      return WELDNN_CANCELLED;
    case absl::StatusCode::kDeadlineExceeded:
      return WELDNN_TIMED_OUT;
    case absl::StatusCode::kAborted:
      return WELDNN_HELPER_DIED;
    default:
      return WELDNN_FAILED;
  }
}

}  // namespace

weldnn_status Call(absl::FunctionRef<absl::Status()> work) noexcept {
  try {
    const absl::Status status = CatchOutOfMemory(work);
    if (status.ok()) return WELDNN_OK;
    // Only for want of memory has an error no message.
    const char* message =
        status.message().empty() ? nullptr : KeepForThread(status.message());
    last_error = message != nullptr ? message : "out of memory";
    return ToC(status.code());
  } catch (const std::exception&) {
    last_error = "an internal error";
    return WELDNN_FAILED;
  }
}

absl::Status CheckNotNull(std::string_view names,
                          std::initializer_list<const void*> pointers) {
  const auto* null = std::ranges::find(pointers, nullptr);
  if (null == pointers.end()) return absl::OkStatus();
  const std::vector<std::string_view> parts = absl::StrSplit(names, ", ");
  return Invalid(parts[null - pointers.begin()], " is null");
}

absl::Status CheckFlags(std::string_view name, uint64_t flags, uint64_t known) {
  if ((flags & ~known) == 0) return absl::OkStatus();
  return Invalid(name, " has the bits ", flags & ~known,
                 ", which mean nothing here");
}

absl::StatusOr<TensorType> FromC(const weldnn_tensor_type& type) {
  if (type.data_type < 0 || type.data_type >= std::ssize(kAllDataTypes))
    return Invalid("data_type is ", type.data_type, ", which is no data type");
  if (type.rank > kMaxRank)
    return Invalid("rank is ", type.rank, ", but the limit is ", kMaxRank);
  WELDNN_ASSIGN_OR_RETURN(const auto shape,
                          ToSpan("shape", type.shape, type.rank));
  return TensorType{kAllDataTypes[type.data_type],
                    {shape.begin(), shape.end()}};
}

weldnn_tensor_type ToC(const TensorType& type) {
  return {static_cast<weldnn_data_type>(type.data_type), type.shape.size(),
          type.shape.data()};
}

PortList::PortList(absl::Span<const Port> ports) {
  for (const auto& [name, type] : ports) {
    items_.push_back(
        {name.c_str(), ToC(type), static_cast<size_t>(type.byte_size())});
  }
}

absl::StatusOr<Buffers> ToBuffers(const weldnn_input* inputs,
                                  size_t input_count,
                                  const weldnn_output* outputs,
                                  size_t output_count) {
  WELDNN_ASSIGN_OR_RETURN(const auto reads,
                          ToNamed("inputs", inputs, input_count));
  WELDNN_ASSIGN_OR_RETURN(const auto writes,
                          ToNamed("outputs", outputs, output_count));
  Buffers buffers;
  for (const auto& [name, data, bytes] : reads)
    buffers.inputs.emplace_back(name, data, bytes);
  for (const auto& [name, data, bytes] : writes)
    buffers.outputs.emplace_back(name, data, bytes);
  return buffers;
}

}  // namespace weldnn::c

const char* weldnn_version() { return WELDNN_VERSION; }

uint32_t weldnn_abi_version() { return WELDNN_ABI_VERSION; }

const char* weldnn_last_error() { return weldnn::c::last_error; }
