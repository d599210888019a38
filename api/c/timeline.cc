// The C ABI's tensors, and the work on them.

#include <cstring>
#include <future>
#include <memory>
#include <utility>

#include "api/c/handles.h"

using weldnn::Buffer;
using weldnn::DeviceTensor;
using weldnn::Invalid;
namespace c = weldnn::c;

namespace {

absl::StatusOr<weldnn::NamedDeviceTensors> ToTensors(
    std::string_view role, const weldnn_named_tensor* items, size_t count) {
  WELDNN_ASSIGN_OR_RETURN(const auto named, c::ToNamed(role, items, count));
  weldnn::NamedDeviceTensors tensors;
  for (const auto& [name, tensor] : named) {
    WELDNN_REQUIRE(tensor);
    if (!tensors.emplace(name, tensor->value).second)
      return Invalid("\"", name, "\" is given twice in ", role);
  }
  return tensors;
}

absl::Span<const std::byte> Bytes(const void* data, size_t bytes) {
  return {static_cast<const std::byte*>(data), bytes};
}

}  // namespace

weldnn_status weldnn_tensor_create(weldnn_context* context,
                                   weldnn_tensor_type type, uint32_t usage,
                                   weldnn_tensor** tensor) {
  return c::Create(tensor, [&]() -> absl::StatusOr<DeviceTensor> {
    WELDNN_REQUIRE(context);
    WELDNN_RETURN_IF_ERROR(
        c::CheckFlags("usage", usage, WELDNN_READABLE | WELDNN_WRITABLE));
    WELDNN_ASSIGN_OR_RETURN(const auto converted, c::FromC(type));
    return context->value.CreateTensor(
        converted, {.readable = (usage & WELDNN_READABLE) != 0,
                    .writable = (usage & WELDNN_WRITABLE) != 0});
  });
}

weldnn_status weldnn_tensor_create_constant(weldnn_context* context,
                                            weldnn_tensor_type type,
                                            const void* data, size_t bytes,
                                            weldnn_tensor** tensor) {
  return c::Create(tensor, [&]() -> absl::StatusOr<DeviceTensor> {
    WELDNN_REQUIRE(context, data);
    WELDNN_ASSIGN_OR_RETURN(const auto converted, c::FromC(type));
    return context->value.CreateConstantTensor(converted, Bytes(data, bytes));
  });
}

void weldnn_tensor_destroy(weldnn_tensor* tensor) { delete tensor; }

weldnn_status weldnn_write(weldnn_context* context, const weldnn_tensor* tensor,
                           const void* data, size_t bytes) {
  return c::Call([&] {
    WELDNN_REQUIRE(context, tensor, data);
    return context->value.Write(tensor->value, Bytes(data, bytes));
  });
}

weldnn_status weldnn_dispatch(weldnn_context* context,
                              const weldnn_model* model,
                              const weldnn_named_tensor* inputs,
                              size_t input_count,
                              const weldnn_named_tensor* outputs,
                              size_t output_count) {
  return c::Call([&] {
    WELDNN_REQUIRE(context, model);
    WELDNN_ASSIGN_OR_RETURN(const auto reads,
                            ToTensors("inputs", inputs, input_count));
    WELDNN_ASSIGN_OR_RETURN(const auto writes,
                            ToTensors("outputs", outputs, output_count));
    return context->value.Dispatch(model->value, reads, writes);
  });
}

weldnn_status weldnn_read(weldnn_context* context, const weldnn_tensor* tensor,
                          void* data, size_t bytes) {
  return c::Call([&] {
    WELDNN_REQUIRE(context, tensor, data);
    if (const auto& type = tensor->value.type();
        std::cmp_not_equal(bytes, type.byte_size())) {
      return Invalid("the buffer has ", bytes, " bytes, but ", ToString(type),
                     " needs ", type.byte_size());
    }
    auto promise = std::make_shared<std::promise<absl::StatusOr<Buffer>>>();
    auto result = promise->get_future();
    WELDNN_RETURN_IF_ERROR(context->value.Read(
        tensor->value, [promise](absl::StatusOr<Buffer> read) {
          promise->set_value(std::move(read));
        }));
    WELDNN_ASSIGN_OR_RETURN(const Buffer copy, result.get());
    std::memcpy(data, copy.data(), bytes);
    return absl::OkStatus();
  });
}

weldnn_status weldnn_read_async(weldnn_context* context,
                                const weldnn_tensor* tensor,
                                weldnn_read_callback callback, void* user) {
  return c::Call([&] {
    WELDNN_REQUIRE(context, tensor);
    if (callback == nullptr) return Invalid("callback is null");
    return context->value.Read(
        tensor->value, [=](const absl::StatusOr<Buffer>& read) {
          const Buffer copy = read.value_or(Buffer());
          callback(user, c::Call([&] { return read.status(); }), copy.data(),
                   copy.size());
        });
  });
}
