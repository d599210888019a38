// The C ABI's contexts and models.

#include <algorithm>

#include "api/c/handles.h"
#include "api/cpp/internals.h"
#include "base/memory_budget.h"

using weldnn::CompiledGraph;
using weldnn::Context;
using weldnn::IsolationOptions;
namespace c = weldnn::c;

namespace {

absl::StatusOr<IsolationOptions> FromC(const weldnn_isolation_options* given) {
  WELDNN_ASSIGN_OR_RETURN(const auto known, c::ReadSized(given));
  IsolationOptions options;
  if (known.max_bytes != 0) options.max_bytes = known.max_bytes;
  if (known.timeout_ms != 0)
    options.timeout = std::chrono::milliseconds(known.timeout_ms);
  if (known.helper != nullptr) options.helper = known.helper;
  return options;
}

}  // namespace

absl::StatusOr<weldnn::Buffer> c::CopyModel(const Context& context,
                                            const void* data, size_t bytes) {
  if (bytes > size_t{1} << 40)
    return Invalid("bytes is ", bytes, ", but the limit is 1 TiB");
  const MemoryBudget::Scope scope(Internals::Site(context).budget.get());
  return Buffer::CopyOf(data, static_cast<int64_t>(bytes));
}

weldnn_status weldnn_context_create(const weldnn_context_options* options,
                                    weldnn_context** context) {
  return c::Create(context, [&]() -> absl::StatusOr<Context> {
    WELDNN_ASSIGN_OR_RETURN(const auto known, c::ReadSized(options));
    const int64_t threads =
        std::clamp<int64_t>(known.threads, INT32_MIN, INT32_MAX);
    weldnn::ContextOptions converted = {static_cast<int>(threads),
                                        known.max_bytes};
    if (known.isolation != nullptr) {
      WELDNN_ASSIGN_OR_RETURN(converted.isolation, FromC(known.isolation));
    }
    return Context::Create(converted);
  });
}

void weldnn_context_lose(weldnn_context* context) {
  if (context != nullptr) context->value.Lose();
}

void weldnn_context_destroy(weldnn_context* context) { delete context; }

weldnn_status weldnn_model_load(weldnn_context* context, const char* path,
                                weldnn_model** model) {
  return c::Create(model, [&]() -> absl::StatusOr<CompiledGraph> {
    WELDNN_REQUIRE(context, path);
    return context->value.Load(path);
  });
}

weldnn_status weldnn_model_load_from_memory(weldnn_context* context,
                                            const void* data, size_t bytes,
                                            weldnn_model** model) {
  return c::Create(model, [&]() -> absl::StatusOr<CompiledGraph> {
    WELDNN_REQUIRE(context, data);
    WELDNN_ASSIGN_OR_RETURN(const weldnn::Buffer copy,
                            c::CopyModel(context->value, data, bytes));
    return context->value.LoadFromMemory(copy);
  });
}

void weldnn_model_destroy(weldnn_model* model) { delete model; }

weldnn_ports weldnn_model_inputs(const weldnn_model* model) {
  return model != nullptr ? model->inputs.view() : weldnn_ports{};
}

weldnn_ports weldnn_model_outputs(const weldnn_model* model) {
  return model != nullptr ? model->outputs.view() : weldnn_ports{};
}

size_t weldnn_model_workspace_bytes(const weldnn_model* model) {
  return model != nullptr ? model->value.workspace_bytes() : 0;
}

weldnn_status weldnn_model_run(const weldnn_model* model,
                               const weldnn_input* inputs, size_t input_count,
                               const weldnn_output* outputs,
                               size_t output_count, void* workspace,
                               size_t workspace_bytes) {
  return c::Call([&] {
    WELDNN_REQUIRE(model);
    WELDNN_ASSIGN_OR_RETURN(
        const c::Buffers buffers,
        c::ToBuffers(inputs, input_count, outputs, output_count));
    weldnn::RunOptions options;
    if (workspace != nullptr)
      options.workspace = {static_cast<std::byte*>(workspace), workspace_bytes};
    return model->value.Run(buffers.inputs, buffers.outputs, options);
  });
}
