// A Session, with what the CLI and Python need beyond its public calls. It
// needs no compiler: that is behind a Planner, if the session has one.
//
// A call runs the first of the session's plans that serves it. If none does, it
// takes its turn at the planner, while calls that have their plan go on.

#ifndef WELDNN_API_SESSION_CORE_H_
#define WELDNN_API_SESSION_CORE_H_

#include <atomic>
#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "api/session/observer.h"
#include "api/session/plan.h"
#include "api/session/ports.h"
#include "base/recycler.h"
#include "runtime/workspace_pool.h"

namespace weldnn {

class Planner {
 public:
  virtual ~Planner() = default;

  // A plan that serves a call that `ports` have checked. Unless `refusal` is
  // OK, it is a plan's reason to take the call for an error. For one thread at
  // a time.
  virtual absl::StatusOr<Plan> PlanFor(const Ports& ports, const Feed& feed,
                                       FeedTraits traits,
                                       const absl::Status& refusal) = 0;
  // No later plan guesses at data. Any thread may call it.
  virtual void StopGuessing() = 0;
};

// In the place of a planner, for a model that needs several programs in a call.
class Stages {
 public:
  virtual ~Stages() = default;

  // For a call that has been checked.
  virtual absl::StatusOr<std::vector<Tensor>> Run(
      const Feed& feed, CallObserver* observer) const = 0;
  virtual absl::Span<const std::unique_ptr<SessionCore>> all() const = 0;
};

// kCancelled if `options` say that compiling is to stop.
absl::Status CheckNotStopped(const SessionOptions& options);

class SessionCore {
 public:
  struct Settings {
    SessionOptions options;
    // If it is set, an index out of range goes here, and is no error.
    std::function<void(const absl::Status&)> on_bad_index;
  };

  // What the stages of one model have in common.
  struct Commons {
    explicit Commons(const Context& context)
        : workspaces(Internals::Site(context).budget.get()) {}

    // The ProcessGeneration of the call whose turn it is to compile, or 0.
    std::atomic<uint32_t> compiling_in = 0;
    WorkspacePool workspaces;  // For all the plans that share.
  };

  // With no `planner`, the plans are those that it is given, in their order.
  static absl::StatusOr<std::unique_ptr<SessionCore>> Create(
      const Context& context, ModelSignature signature, Settings settings,
      std::unique_ptr<Planner> planner = nullptr,
      std::shared_ptr<Commons> commons = nullptr);
  // These two are only for before the first call.
  void AddPlan(Plan plan);
  void SetStages(std::unique_ptr<Stages> stages) {
    stages_ = std::move(stages);
  }

  const Context& context() const { return context_; }
  const ModelSignature& signature() const { return signature_; }
  const Ports& ports() const { return ports_; }
  bool has_stages() const { return stages_ != nullptr; }

  // A plan, and its figures at the sizes of a call.
  struct Choice {
    std::shared_ptr<const Plan> plan;
    Sizing sizing;
  };
  // Compiles, if no plan serves the call. Not for a session that has stages.
  absl::StatusOr<Choice> Choose(const Feed& feed, FeedTraits traits = {});
  absl::StatusOr<std::vector<Tensor>> Run(const Choice& choice,
                                          const Feed& feed,
                                          StepObserver* observer);

  struct Outcome {
    std::shared_ptr<const Plan> plan;
    std::vector<Tensor> outputs;
  };
  // Both in turn, and again if the plan has guessed wrong.
  absl::StatusOr<Outcome> ChooseAndRun(const Feed& feed, FeedTraits traits,
                                       CallObserver* observer);

  // Gives all the outputs.
  absl::StatusOr<std::vector<Tensor>> Run(absl::Span<const InputView> inputs,
                                          CallObserver* observer = nullptr);

  // In the order in which a call tries them. With a planner, that is the latest
  // first. Stages give theirs in turn.
  std::vector<std::shared_ptr<const Plan>> plans() const;
  // How many plans calls have had made, whether or not the cache had their
  // code.
  int64_t compiles() const;

 private:
  SessionCore(const Context& context, ModelSignature signature,
              Settings settings, std::unique_ptr<Planner> planner,
              std::shared_ptr<Commons> commons);

  // Leaves in `refusal` why the call is in error, if a plan knows that it is.
  std::optional<Choice> Find(const Feed& feed, absl::Status& refusal);
  absl::StatusOr<Choice> Make(const Feed& feed, FeedTraits traits,
                              absl::Status refusal);
  absl::Status WhyNoneServes(const Feed& feed) const;
  void Keep(std::shared_ptr<const Plan> plan);

  const Context context_;
  const Settings settings_;
  const ModelSignature signature_;
  const Ports ports_{signature_};

  const std::shared_ptr<Commons> commons_;
  std::atomic<int64_t> compiles_ = 0;
  const std::unique_ptr<Planner> planner_;
  std::unique_ptr<Stages> stages_;
  const std::shared_ptr<Recycler> recycler_ = std::make_shared<Recycler>();

  mutable std::mutex mutex_;
  std::list<std::shared_ptr<const Plan>> plans_;
};

}  // namespace weldnn

#endif  // WELDNN_API_SESSION_CORE_H_
