// What the C ABI's handle of a session holds.

#ifndef WELDNN_API_C_SESSION_HANDLE_H_
#define WELDNN_API_C_SESSION_HANDLE_H_

#include <deque>
#include <vector>

#include "api/c/handles.h"
#include "weldnn/session.h"

namespace weldnn::c {

absl::StatusOr<SessionOptions> FromC(const weldnn_session_options* given);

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
  explicit Metadata(const ModelMetadata& metadata) {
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

}  // namespace weldnn::c

// NOLINTNEXTLINE(readability-identifier-naming)
struct weldnn_session {
  weldnn::Session value;
  weldnn::c::DeclaredPorts inputs{value.signature().inputs};
  weldnn::c::DeclaredPorts optional_inputs{value.signature().optional_inputs};
  weldnn::c::DeclaredPorts outputs{value.signature().outputs};
  weldnn::c::Metadata metadata{value.signature().metadata};
};

#endif  // WELDNN_API_C_SESSION_HANDLE_H_
