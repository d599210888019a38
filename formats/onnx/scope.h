// The names of one graph, branch or function body, and the walk over its nodes.

#ifndef WELDNN_FORMATS_ONNX_SCOPE_H_
#define WELDNN_FORMATS_ONNX_SCOPE_H_

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "formats/onnx/allowance.h"
#include "formats/onnx/assumptions.h"
#include "formats/onnx/converters/converters.h"
#include "formats/onnx/origins.h"

namespace weldnn::onnx {

// What all the scopes of one import share.
struct ImportState {
  const ModelDef& model;
  Allowance allowance{model};
  GraphBuilder builder;
  Assumptions assumptions;
  Origins origins;
  std::vector<RunTimeIndices> unchecked;
  int64_t node_count = 0;
  // After a failure, the model's inputs whose values would have avoided it.
  std::set<std::string> wanted;
  // And the open sizes that may be to blame.
  Symbols suspects;
};

class Scope {
 public:
  Scope(const GraphDef& graph, int64_t opset, ImportState& state);

  // Takes the place of an initializer of that name.
  void Bind(const std::string& name, Binding binding);

  // Converts the nodes that the graph's outputs depend on, and gives those.
  Outputs Convert();

 private:
  // Null for an option that was left out.
  absl::StatusOr<Binding*> Find(const std::string& name);
  absl::Status AddNode(const NodeDef& node);
  void NoteFailure(const std::vector<Binding*>& inputs);
  Outputs Dispatch(const NodeDef& node, const std::vector<Binding*>& inputs);
  Outputs TakeBranch(const NodeDef& node, const std::vector<Binding*>& inputs);
  Outputs CallFunction(const NodeDef& node, const FunctionDef& function,
                       const std::vector<Binding*>& inputs);

  const GraphDef& graph_;
  int64_t opset_;
  ImportState& state_;
  int depth_ = 0;
  Scope* outer_ = nullptr;  // A branch sees the names around it.
  // A name that could not be bound holds the reason, which becomes an error
  // when something reads it.
  NameMap<absl::StatusOr<Binding>> names_;
  // The inputs that the call of a function left out, and its attributes.
  std::set<std::string> omitted_;
  NameMap<AttributeDef> arguments_;
};

}  // namespace weldnn::onnx

#endif  // WELDNN_FORMATS_ONNX_SCOPE_H_
