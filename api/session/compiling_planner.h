// Compiles a session's programs. Each leaves open all that the model does, and
// has the sizes of the call that needed it as its hints.

#ifndef WELDNN_API_SESSION_COMPILING_PLANNER_H_
#define WELDNN_API_SESSION_COMPILING_PLANNER_H_

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "api/driver/input_sizes.h"
#include "api/driver/model.h"
#include "api/driver/shared_parts.h"
#include "api/session/core.h"
#include "api/session/source.h"

namespace weldnn {

struct CompilingSettings {
  SessionCore::Settings session;
  // Left out, as many as the context has.
  std::optional<int> compile_threads;
  std::function<absl::Status(const Progress&)> on_progress;
  // Off, each program stands alone, and the cache holds all of it.
  bool shares_parts = true;
};

class CompilingPlanner : public Planner {
 public:
  // `source` is no .weld file.
  CompilingPlanner(
      Context context, Source source, CompilingSettings settings,
      std::shared_ptr<SharedParts> shared = std::make_shared<SharedParts>());

  // The plan for the inputs that a call must give, if the model settles all
  // that it depends on.
  absl::StatusOr<std::optional<Plan>> PlanIfFixed(const Ports& ports);

  absl::StatusOr<Plan> PlanFor(const Ports& ports, const Feed& feed,
                               FeedTraits traits,
                               const absl::Status& refusal) override;
  void StopGuessing() override { may_guess_ = false; }

 private:
  // A graph for a call, and the inputs whose values are built into it.
  struct Attempt {
    ModelGraph graph;
    std::vector<size_t> built_in;
  };

  // Declares a stage's inputs, as far as this call shows them to be open.
  void Learn(const Ports& ports, const Feed& feed, FeedTraits traits);
  // The types of the inputs that the call gives, with symbols for open axes.
  absl::StatusOr<PortTypes> OpenTypes(const Ports& ports, const Feed& feed,
                                      const Shapes& shapes) const;
  // The hints to try in turn: those that a graph states, and then the call's.
  std::vector<PortTypes> Choices(const PortTypes& open, const Shapes& shapes);
  // Remembers the symbols that a call has shown to differ; see `shapes_`.
  void KeepApart(const PortTypes& inputs);
  // The graph for `inputs`, with those of the call's values that it needs.
  absl::StatusOr<Attempt> At(const PortTypes& inputs, const Ports& ports,
                             const Feed& feed, bool reads_sizes) const;
  absl::StatusOr<Plan> Compile(const ModelGraph& graph, const Ports& ports,
                               bool shares);
  // Fails unless the plan serves the call.
  absl::StatusOr<Plan> CompileFor(const Attempt& attempt, const Ports& ports,
                                  const Feed& feed);

  const Context context_;
  Source source_;
  const CompilingSettings settings_;
  const std::shared_ptr<SharedParts> shared_;
  bool has_tried_stated_hints_ = false;
  std::atomic<bool> may_guess_ = settings_.session.options.grows_caches;
  // Of an ONNX model, by name. Axes of one name have one symbol here until a
  // call that compiled has shown them to differ.
  std::map<std::string, Dims> shapes_;
};

}  // namespace weldnn

#endif  // WELDNN_API_SESSION_COMPILING_PLANNER_H_
