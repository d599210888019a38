// The C ABI's sessions, but for the ways to open one that need the compiler.

#include "weldnn/session.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "api/c/session_handle.h"

using weldnn::CompileOptions;
using weldnn::DeclaredPort;
using weldnn::Session;
using weldnn::SessionOptions;
namespace c = weldnn::c;

namespace {

struct Results {
  std::vector<std::string> names;
  std::vector<weldnn::Tensor> tensors;

  std::vector<weldnn_value> Views() const {
    std::vector<weldnn_value> views;
    for (const auto& [type, data] : tensors)
      views.push_back({names[views.size()].c_str(), c::ToC(type), data.data(),
                       static_cast<size_t>(data.size())});
    return views;
  }
};

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)

struct weldnn_results {
  Results value;
  std::vector<weldnn_value> views = value.Views();
};

// NOLINTEND(readability-identifier-naming)

absl::StatusOr<CompileOptions> c::FromC(const weldnn_compile_options* given) {
  WELDNN_ASSIGN_OR_RETURN(const auto known, ReadSized(given));
  WELDNN_RETURN_IF_ERROR(CheckFlags(
      "flags", known.flags,
      WELDNN_NO_FUSE | WELDNN_STRICT | WELDNN_ALLOW_BFLOAT16 | WELDNN_COMPACT));
  CompileOptions options = {.fuse = (known.flags & WELDNN_NO_FUSE) == 0,
                            .strict = (known.flags & WELDNN_STRICT) != 0};
  if ((known.flags & WELDNN_ALLOW_BFLOAT16) != 0)
    options.precision = weldnn::Precision::kBFloat16;
  if (known.cache_folder != nullptr) options.cache.folder = known.cache_folder;
  if (known.cache_bytes != 0) options.cache.max_bytes = known.cache_bytes;
  return options;
}

absl::StatusOr<SessionOptions> c::FromC(const weldnn_session_options* given) {
  WELDNN_ASSIGN_OR_RETURN(const auto known, ReadSized(given));
  SessionOptions options;
  WELDNN_ASSIGN_OR_RETURN(options.compile, FromC(known.compile));
  if (known.max_programs != 0)
    options.max_programs = static_cast<int>(
        std::clamp<int64_t>(known.max_programs, INT32_MIN, INT32_MAX));
  if (known.seed != 0) options.seed = known.seed;
  options.grows_caches = known.grows_caches != 0;
  if (known.should_stop != nullptr)
    options.should_stop = [known] {
      return known.should_stop(known.user) != 0;
    };
  return options;
}

weldnn_status weldnn_session_open(weldnn_context* context, const char* path,
                                  const weldnn_session_options* options,
                                  weldnn_session** session) {
  return c::Create(session, [&]() -> absl::StatusOr<Session> {
    WELDNN_REQUIRE(context, path);
    WELDNN_ASSIGN_OR_RETURN(const SessionOptions converted, c::FromC(options));
    return Session::Open(context->value, path, converted);
  });
}

weldnn_status weldnn_session_from_weld(weldnn_context* context,
                                       const void* data, size_t bytes,
                                       const weldnn_session_options* options,
                                       weldnn_session** session) {
  return c::Create(session, [&]() -> absl::StatusOr<Session> {
    WELDNN_REQUIRE(context, data);
    WELDNN_ASSIGN_OR_RETURN(const SessionOptions converted, c::FromC(options));
    WELDNN_ASSIGN_OR_RETURN(const weldnn::Buffer copy,
                            c::CopyModel(context->value, data, bytes));
    return Session::FromWeld(context->value, copy, converted);
  });
}

void weldnn_session_destroy(weldnn_session* session) { delete session; }

weldnn_declared_ports weldnn_session_inputs(const weldnn_session* session) {
  return session != nullptr ? session->inputs.view() : weldnn_declared_ports{};
}

weldnn_declared_ports weldnn_session_optional_inputs(
    const weldnn_session* session) {
  return session != nullptr ? session->optional_inputs.view()
                            : weldnn_declared_ports{};
}

weldnn_declared_ports weldnn_session_outputs(const weldnn_session* session) {
  return session != nullptr ? session->outputs.view() : weldnn_declared_ports{};
}

const weldnn_metadata* weldnn_session_metadata(const weldnn_session* session) {
  return session != nullptr ? session->metadata.view() : nullptr;
}

weldnn_status weldnn_session_run(const weldnn_session* session,
                                 const weldnn_value* inputs, size_t input_count,
                                 const char* const* outputs,
                                 size_t output_count,
                                 weldnn_results** results) {
  return c::Create(results, [&]() -> absl::StatusOr<Results> {
    WELDNN_REQUIRE(session);
    WELDNN_ASSIGN_OR_RETURN(const auto given,
                            c::ToNamed("inputs", inputs, input_count));
    std::vector<weldnn::InputView> views;
    for (const auto& [name, type, data, bytes] : given) {
      WELDNN_ASSIGN_OR_RETURN(const weldnn::TensorType checked, c::FromC(type));
      views.push_back({name,
                       checked.data_type,
                       {type.shape, type.rank},
                       data,
                       static_cast<int64_t>(bytes)});
    }
    WELDNN_ASSIGN_OR_RETURN(const auto named,
                            c::ToSpan("outputs", outputs, output_count));
    if (std::ranges::count(named, nullptr) > 0)
      return weldnn::Invalid("a name in outputs is null");
    const std::vector<std::string_view> wanted(named.begin(), named.end());
    Results made = {{wanted.begin(), wanted.end()}};
    WELDNN_ASSIGN_OR_RETURN(made.tensors,
                            session->value.RunOnViews(views, wanted));
    if (!wanted.empty()) return made;
    for (const DeclaredPort& port : session->value.signature().outputs)
      made.names.push_back(port.name);
    return made;
  });
}

weldnn_values weldnn_results_values(const weldnn_results* results) {
  if (results == nullptr) return {};
  return {results->views.size(), results->views.data()};
}

void weldnn_results_destroy(weldnn_results* results) { delete results; }
