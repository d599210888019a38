// The C ABI's sessions.

#include "weldnn/session.h"

#include <algorithm>
#include <deque>
#include <string>
#include <utility>
#include <vector>

#include "api/c/handles.h"

using weldnn::DeclaredPort;
using weldnn::Session;
using weldnn::SessionOptions;
namespace c = weldnn::c;

namespace {

// It refers to `ports`.
class DeclaredPorts {
 public:
  explicit DeclaredPorts(const std::vector<DeclaredPort>& ports) {
    for (const auto& [name, data_type, is_bool, shape] : ports) {
      std::vector<weldnn_dim>& dims = shapes_.emplace_back();
      for (size_t i = 0; shape && i < shape->size(); ++i)
        dims.push_back({(*shape)[i].name.c_str(),
                        (*shape)[i].size.value_or(WELDNN_UNDECLARED)});
      items_.push_back({name.c_str(),
                        data_type ? static_cast<weldnn_data_type>(*data_type)
                                  : WELDNN_UNDECLARED,
                        is_bool ? 1 : 0,
                        shape ? std::ssize(dims) : WELDNN_UNDECLARED,
                        dims.data()});
    }
  }

  weldnn_declared_ports view() const { return {items_.size(), items_.data()}; }

 private:
  std::deque<std::vector<weldnn_dim>> shapes_;
  std::vector<weldnn_declared_port> items_;
};

// It refers to `metadata`.
class Metadata {
 public:
  explicit Metadata(const weldnn::ModelMetadata& metadata) {
    const auto& [producer, domain, about, graph, about_graph, version, custom] =
        metadata;
    for (const auto& [key, value] : custom)
      custom_.push_back({key.c_str(), value.c_str()});
    view_ = {producer.c_str(), domain.c_str(),      about.c_str(),
             graph.c_str(),    about_graph.c_str(), version,
             custom_.size(),   custom_.data()};
  }

  const weldnn_metadata* view() const { return &view_; }

 private:
  std::vector<weldnn_property> custom_;
  weldnn_metadata view_;
};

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

absl::StatusOr<SessionOptions> FromC(const weldnn_session_options* given) {
  WELDNN_ASSIGN_OR_RETURN(const auto known, c::ReadSized(given));
  SessionOptions options;
  WELDNN_ASSIGN_OR_RETURN(options.compile, c::FromC(known.compile));
  if (known.max_programs != 0)
    options.max_programs = static_cast<int>(
        std::clamp<int64_t>(known.max_programs, INT32_MIN, INT32_MAX));
  if (known.should_stop != nullptr)
    options.should_stop = [known] {
      return known.should_stop(known.user) != 0;
    };
  return options;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)

struct weldnn_session {
  Session value;
  DeclaredPorts inputs{value.signature().inputs};
  DeclaredPorts optional_inputs{value.signature().optional_inputs};
  DeclaredPorts outputs{value.signature().outputs};
  Metadata metadata{value.signature().metadata};
};

struct weldnn_results {
  Results value;
  std::vector<weldnn_value> views = value.Views();
};

// NOLINTEND(readability-identifier-naming)

weldnn_status weldnn_session_open(weldnn_context* context, const char* path,
                                  const weldnn_session_options* options,
                                  weldnn_session** session) {
  return c::Create(session, [&]() -> absl::StatusOr<Session> {
    WELDNN_REQUIRE(context, path);
    WELDNN_ASSIGN_OR_RETURN(const SessionOptions converted, FromC(options));
    return Session::Open(context->value, path, converted);
  });
}

weldnn_status weldnn_session_from_onnx(weldnn_context* context,
                                       const void* data, size_t bytes,
                                       const weldnn_session_options* options,
                                       weldnn_session** session) {
  return c::Create(session, [&]() -> absl::StatusOr<Session> {
    WELDNN_REQUIRE(context, data);
    if (bytes > INT32_MAX)
      return weldnn::Invalid("bytes is ", bytes,
                             ", but a model above 2 GiB needs external data");
    WELDNN_ASSIGN_OR_RETURN(const SessionOptions converted, FromC(options));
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
    WELDNN_ASSIGN_OR_RETURN(const SessionOptions converted, FromC(options));
    return Session::FromGraph(context->value, *graph->value, converted);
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
