// MLGraph's side in C++: a recipe, and the programs that run it.
//
// Building compiles one program, with open sizes, for a likely call. It serves
// all others unless the graph is another there, as when a rank differs. Such a
// dispatch gets one more, on the timeline, which shares its weights.

#ifndef WELDNN_API_DYNAMIC_BUILT_GRAPH_H_
#define WELDNN_API_DYNAMIC_BUILT_GRAPH_H_

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "api/cpp/internals.h"
#include "api/driver/input_sizes.h"
#include "api/driver/shared_parts.h"
#include "api/dynamic/recipe.h"
#include "runtime/sizing.h"
#include "weldnn/context.h"

namespace weldnn::dynamic {

// For one thread at a time.
class BuiltGraph : public std::enable_shared_from_this<BuiltGraph> {
 public:
  // As Context::Build.
  static absl::Status Build(
      const Context& context, Recipe recipe,
      std::function<void(absl::StatusOr<std::shared_ptr<BuiltGraph>>)> done);

  // Only Build makes one that can run.
  BuiltGraph(Internals::Site site, Recipe recipe);

  // The outputs of a dispatch with inputs of these shapes, or its error.
  absl::StatusOr<std::vector<Port>> ComputeShapes(
      const std::map<std::string, Shape>& inputs) const;
  // As Context::Dispatch.
  absl::Status Dispatch(const Context& context,
                        const NamedDeviceTensors& inputs,
                        const NamedDeviceTensors& outputs);

 private:
  // A program, and its figures at the sizes of a call.
  struct Choice {
    CompiledGraph graph;
    Sizing sizing;
  };
  struct Call {
    Shapes shapes;
    std::vector<Port> inputs;
    std::vector<Port> outputs;
    std::optional<Choice> choice;  // Unless its program is yet to be compiled.
  };

  absl::Status CompileFirst();
  absl::StatusOr<CompiledGraph> Compile(const Graph& graph,
                                        SharedParts* shared) const;
  absl::StatusOr<Call> Check(const std::map<std::string, Shape>& shapes) const;
  std::optional<Choice> Find(const Shapes& shapes) const;
  absl::StatusOr<Choice> FindOrCompile(const Shapes& shapes);
  absl::StatusOr<Buffer> WorkspaceFor(const Choice& choice);

  const Internals::Site site_;
  const PortTypes inputs_;
  Recipe recipe_;  // With no open size it has no steps, once it is built.
  SharedParts shared_;

  // The timeline's thread uses these too.
  mutable std::mutex mutex_;
  std::vector<CompiledGraph> programs_;  // The latest first.
  Buffer workspace_;                     // Dispatches take turns with it.
};

}  // namespace weldnn::dynamic

#endif  // WELDNN_API_DYNAMIC_BUILT_GRAPH_H_
