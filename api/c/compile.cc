// The C ABI's ways to compile a graph or a model.

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "api/c/handles.h"
#include "api/c/session_handle.h"
#include "weldnn/offline.h"

using weldnn::CompiledGraph;
using weldnn::CompileOptions;
using weldnn::Session;
using weldnn::SessionOptions;
namespace c = weldnn::c;

namespace {

absl::StatusOr<std::vector<std::string>> ToTargets(const char* const* targets,
                                                   size_t count) {
  WELDNN_ASSIGN_OR_RETURN(const auto given,
                          c::ToSpan("targets", targets, count));
  std::vector<std::string> names;
  for (const char* target : given) {
    WELDNN_REQUIRE(target);
    names.emplace_back(target);
  }
  if (names.empty()) names = {"host"};
  return names;
}

// Of `options` that FromC has accepted.
weldnn::FileOptions ToFileOptions(const weldnn_compile_options* options) {
  return {.compact = (c::ReadSized(options)->flags & WELDNN_COMPACT) != 0};
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)

struct weldnn_buffer {
  weldnn::Buffer value;
};

struct weldnn_build {
  weldnn::Cancellation cancellation;
};

// NOLINTEND(readability-identifier-naming)

weldnn_status weldnn_compile(weldnn_context* context, const weldnn_graph* graph,
                             const weldnn_compile_options* options,
                             weldnn_model** model) {
  return c::Create(model, [&]() -> absl::StatusOr<CompiledGraph> {
    WELDNN_REQUIRE(context, graph);
    WELDNN_ASSIGN_OR_RETURN(const CompileOptions converted, c::FromC(options));
    return context->value.Compile(*graph->value, converted);
  });
}

weldnn_status weldnn_compile_to_file(const weldnn_graph* graph,
                                     const char* path,
                                     const char* const* targets,
                                     size_t target_count,
                                     const weldnn_compile_options* options) {
  return c::Call([&] {
    WELDNN_REQUIRE(graph, path);
    WELDNN_ASSIGN_OR_RETURN(const CompileOptions converted, c::FromC(options));
    WELDNN_ASSIGN_OR_RETURN(const auto names, ToTargets(targets, target_count));
    return CompileToFile(*graph->value, path, names, converted,
                         ToFileOptions(options));
  });
}

weldnn_status weldnn_compile_to_memory(const weldnn_graph* graph,
                                       const char* const* targets,
                                       size_t target_count,
                                       const weldnn_compile_options* options,
                                       weldnn_buffer** buffer) {
  return c::Create(buffer, [&]() -> absl::StatusOr<weldnn::Buffer> {
    WELDNN_REQUIRE(graph);
    WELDNN_ASSIGN_OR_RETURN(const CompileOptions converted, c::FromC(options));
    WELDNN_ASSIGN_OR_RETURN(const auto names, ToTargets(targets, target_count));
    return CompileToMemory(*graph->value, names, converted,
                           ToFileOptions(options));
  });
}

const void* weldnn_buffer_data(const weldnn_buffer* buffer) {
  return buffer != nullptr ? buffer->value.data() : nullptr;
}

size_t weldnn_buffer_bytes(const weldnn_buffer* buffer) {
  return buffer != nullptr ? buffer->value.size() : 0;
}

void weldnn_buffer_destroy(weldnn_buffer* buffer) { delete buffer; }

weldnn_status weldnn_compile_async(weldnn_context* context,
                                   const weldnn_graph* graph,
                                   const weldnn_compile_options* options,
                                   weldnn_compile_callback callback, void* user,
                                   weldnn_build** build) {
  const auto done = [=](absl::StatusOr<CompiledGraph> compiled) {
    weldnn_model* model = nullptr;
    const weldnn_status status =
        c::Create(&model, [&] { return std::move(compiled); });
    callback(user, status, model);
  };
  if (build != nullptr) *build = nullptr;
  return c::Call([&] {
    WELDNN_REQUIRE(context, graph);
    if (callback == nullptr) return weldnn::Invalid("callback is null");
    WELDNN_ASSIGN_OR_RETURN(CompileOptions converted, c::FromC(options));
    auto handle = std::make_unique<weldnn_build>();
    converted.cancellation = handle->cancellation;
    WELDNN_RETURN_IF_ERROR(
        context->value.Build(*graph->value, std::move(converted), done));
    if (build != nullptr) *build = handle.release();
    return absl::OkStatus();
  });
}

void weldnn_build_cancel(weldnn_build* build) {
  if (build != nullptr) build->cancellation.Cancel();
}

void weldnn_build_destroy(weldnn_build* build) { delete build; }

weldnn_status weldnn_session_from_onnx(weldnn_context* context,
                                       const void* data, size_t bytes,
                                       const weldnn_session_options* options,
                                       weldnn_session** session) {
  return c::Create(session, [&]() -> absl::StatusOr<Session> {
    WELDNN_REQUIRE(context, data);
    if (bytes > INT32_MAX)
      return weldnn::Invalid("bytes is ", bytes,
                             ", but a model above 2 GiB needs external data");
    WELDNN_ASSIGN_OR_RETURN(const SessionOptions converted, c::FromC(options));
    WELDNN_ASSIGN_OR_RETURN(
        const weldnn::Buffer copy,
        weldnn::Buffer::CopyOf(data, static_cast<int64_t>(bytes)));
    return Session::FromOnnx(context->value, copy, converted);
  });
}

weldnn_status weldnn_session_from_graph(weldnn_context* context,
                                        const weldnn_graph* graph,
                                        const weldnn_session_options* options,
                                        weldnn_session** session) {
  return c::Create(session, [&]() -> absl::StatusOr<Session> {
    WELDNN_REQUIRE(context, graph);
    WELDNN_ASSIGN_OR_RETURN(const SessionOptions converted, c::FromC(options));
    return Session::FromGraph(context->value, *graph->value, converted);
  });
}
