#include "api/session/core.h"

#include <algorithm>
#include <iterator>
#include <thread>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "base/fork.h"
#include "base/status.h"

namespace weldnn {

absl::Status CheckNotStopped(const SessionOptions& options) {
  const bool stops = options.compile.cancellation.cancelled() ||
                     (options.should_stop && options.should_stop());
  return stops ? absl::CancelledError("compiling was cancelled")
               : absl::OkStatus();
}

SessionCore::SessionCore(const Context& context, ModelSignature signature,
                         Settings settings, std::unique_ptr<Planner> planner,
                         std::shared_ptr<Commons> commons)
    : context_(context),
      settings_(std::move(settings)),
      signature_(std::move(signature)),
      commons_(commons ? std::move(commons)
                       : std::make_shared<Commons>(context)),
      planner_(std::move(planner)) {}

absl::StatusOr<std::unique_ptr<SessionCore>> SessionCore::Create(
    const Context& context, ModelSignature signature, Settings settings,
    std::unique_ptr<Planner> planner, std::shared_ptr<Commons> commons) {
  if (const int count = settings.options.max_programs; count < 1)
    return Invalid("max_programs is ", count, ", but must be at least 1");
  return std::unique_ptr<SessionCore>(
      new SessionCore(context, std::move(signature), std::move(settings),
                      std::move(planner), std::move(commons)));
}

void SessionCore::AddPlan(Plan plan) {
  plans_.push_back(std::make_shared<const Plan>(std::move(plan)));
}

absl::StatusOr<std::vector<Tensor>> SessionCore::Run(
    absl::Span<const InputView> inputs, CallObserver* observer) {
  WELDNN_ASSIGN_OR_RETURN(const Feed feed, ports_.Sort(inputs));
  recycler_->StartCall();
  const Recycler::Scope recycling(recycler_.get());
  if (stages_) {
    WELDNN_RETURN_IF_ERROR(ports_.Check(feed));
    return stages_->Run(feed, observer);
  }
  WELDNN_ASSIGN_OR_RETURN(Outcome outcome, ChooseAndRun(feed, {}, observer));
  return std::move(outcome.outputs);
}

absl::StatusOr<SessionCore::Outcome> SessionCore::ChooseAndRun(
    const Feed& feed, FeedTraits traits, CallObserver* observer) {
  while (true) {
    const int64_t compiles = compiles_;
    const auto start = observer != nullptr ? CallObserver::Clock::now()
                                           : CallObserver::Clock::time_point();
    WELDNN_ASSIGN_OR_RETURN(Choice choice, Choose(feed, traits));
    if (observer != nullptr) {
      if (compiles_ > compiles) observer->Compiled(start);
      observer->StartPlan(choice.plan);
    }
    absl::StatusOr<std::vector<Tensor>> outputs = Run(choice, feed, observer);
    const bool is_void =
        choice.plan->guesses && absl::IsFailedPrecondition(outputs.status());
    if (observer != nullptr) observer->EndPlan(choice.sizing, is_void);
    if (outputs.ok())
      return Outcome{std::move(choice.plan), *std::move(outputs)};
    if (!is_void) return outputs.status();
    planner_->StopGuessing();
    // The last reference goes after the lock.
    const ForkSafeLock lock(mutex_);
    plans_.remove(choice.plan);
  }
}

absl::StatusOr<std::vector<Tensor>> SessionCore::Run(const Choice& choice,
                                                     const Feed& feed,
                                                     StepObserver* observer) {
  const auto& [plan, sizing] = choice;
  WorkspacePool::Loan workspace;
  if (plan->compiled.shares) {
    const Recycler::Scope lasting(nullptr);
    WELDNN_ASSIGN_OR_RETURN(workspace,
                            commons_->workspaces.Borrow(
                                plan->executable().workspace_bytes(sizing)));
  }
  WELDNN_ASSIGN_OR_RETURN(Plan::Results results,
                          plan->Run(feed, sizing, workspace.bytes(), observer));
  if (!results.indices.ok()) {
    if (!settings_.on_bad_index) return results.indices;
    settings_.on_bad_index(results.indices);
  }
  return std::move(results.outputs);
}

std::vector<std::shared_ptr<const Plan>> SessionCore::plans() const {
  if (stages_) {
    std::vector<std::shared_ptr<const Plan>> all;
    for (const auto& stage : stages_->all())
      std::ranges::move(stage->plans(), std::back_inserter(all));
    return all;
  }
  const ForkSafeLock lock(mutex_);
  return {plans_.begin(), plans_.end()};
}

int64_t SessionCore::compiles() const {
  int64_t count = compiles_;
  if (!stages_) return count;
  for (const auto& stage : stages_->all()) count += stage->compiles();
  return count;
}

absl::StatusOr<SessionCore::Choice> SessionCore::Choose(const Feed& feed,
                                                        FeedTraits traits) {
  absl::Status refusal;
  if (std::optional<Choice> found = Find(feed, refusal))
    return *std::move(found);
  if (traits.empty()) WELDNN_RETURN_IF_ERROR(ports_.Check(feed));
  if (planner_) return Make(feed, traits, std::move(refusal));
  return refusal.ok() ? WhyNoneServes(feed) : refusal;
}

std::optional<SessionCore::Choice> SessionCore::Find(const Feed& feed,
                                                     absl::Status& refusal) {
  const ForkSafeLock lock(mutex_);
  for (auto entry = plans_.begin(); entry != plans_.end(); ++entry) {
    const Plan& plan = **entry;
    const bool is_open = plan.program().open.has_value();
    if (!plan.Takes(feed) || !(is_open || plan.HasShapesOf(feed))) continue;
    absl::StatusOr<Sizing> sizing =
        is_open ? plan.SizingOf(feed) : Sizing(plan.program());
    if (sizing.ok()) {
      if (planner_) plans_.splice(plans_.begin(), plans_, entry);
      return Choice{*entry, *std::move(sizing)};
    }
    // Where values give sizes, the importer has the better words.
    if (!NeedsAnotherProgram(sizing.status()) && plan.elements.empty())
      refusal.Update(sizing.status());
  }
  return std::nullopt;
}

absl::Status SessionCore::WhyNoneServes(const Feed& feed) const {
  // The first plan is the most general, and all take the same inputs.
  const Plan& plan = *plans_.front();
  if (!plan.Takes(feed)) return Invalid("there is no program for these inputs");
  return Invalid("there is no program for these sizes: ",
                 plan.SizingOf(feed).status().message());
}

absl::StatusOr<SessionCore::Choice> SessionCore::Make(const Feed& feed,
                                                      FeedTraits traits,
                                                      absl::Status refusal) {
  // A compile uses all the threads, and may well make what the next one needs.
  // A mutex would be deaf to should_stop, and a fork could leave it held.
  const uint32_t generation = ProcessGeneration();
  const Recycler::Scope lasting(nullptr);
  while (commons_->compiling_in.exchange(generation) == generation) {
    WELDNN_RETURN_IF_ERROR(CheckNotStopped(settings_.options));
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    if (std::optional<Choice> found = Find(feed, refusal))
      return *std::move(found);
  }
  const absl::Cleanup end_turn = [&] { commons_->compiling_in = 0; };
  if (std::optional<Choice> found = Find(feed, refusal))
    return *std::move(found);

  WELDNN_ASSIGN_OR_RETURN(Plan made,
                          planner_->PlanFor(ports_, feed, traits, refusal));
  ++compiles_;
  auto plan = std::make_shared<const Plan>(std::move(made));
  WELDNN_ASSIGN_OR_RETURN(Sizing sizing, plan->SizingOf(feed));
  Keep(plan);
  return Choice{std::move(plan), std::move(sizing)};
}

void SessionCore::Keep(std::shared_ptr<const Plan> plan) {
  std::shared_ptr<const Plan> dropped;  // Freed after the lock.
  const ForkSafeLock lock(mutex_);
  plans_.push_front(std::move(plan));
  if (std::ssize(plans_) > settings_.options.max_programs) {
    dropped = std::move(plans_.back());
    plans_.pop_back();
  }
}

}  // namespace weldnn
