// The C ABI's ways to compile a graph.

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "api/c/handles.h"
#include "weldnn/offline.h"

using weldnn::CompiledGraph;
using weldnn::CompileOptions;
namespace c = weldnn::c;

// NOLINTNEXTLINE(readability-identifier-naming)
struct weldnn_build {
  weldnn::Cancellation cancellation;
};

absl::StatusOr<CompileOptions> c::FromC(const weldnn_compile_options* given) {
  WELDNN_ASSIGN_OR_RETURN(const auto known, ReadSized(given));
  WELDNN_RETURN_IF_ERROR(
      CheckFlags("flags", known.flags, WELDNN_NO_FUSE | WELDNN_STRICT));
  CompileOptions options = {.fuse = (known.flags & WELDNN_NO_FUSE) == 0,
                            .strict = (known.flags & WELDNN_STRICT) != 0};
  if (known.cache_folder != nullptr) options.cache.folder = known.cache_folder;
  if (known.cache_bytes != 0) options.cache.max_bytes = known.cache_bytes;
  return options;
}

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
    WELDNN_ASSIGN_OR_RETURN(const auto given,
                            c::ToSpan("targets", targets, target_count));
    std::vector<std::string> names;
    for (const char* target : given) {
      WELDNN_REQUIRE(target);
      names.emplace_back(target);
    }
    if (names.empty()) names = {"host"};
    return CompileToFile(*graph->value, path, names, converted);
  });
}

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
