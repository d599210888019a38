// What a session tells of a call, to one who times it.

#ifndef WELDNN_API_SESSION_OBSERVER_H_
#define WELDNN_API_SESSION_OBSERVER_H_

#include <chrono>
#include <memory>
#include <string>

#include "api/session/plan.h"
#include "runtime/executable.h"

namespace weldnn {

// All of it comes on the caller's thread.
class CallObserver : public StepObserver {
 public:
  using Clock = std::chrono::steady_clock;

  // These two have just ended. A routine's `place` keeps its address.
  virtual void Compiled(Clock::time_point start) = 0;
  virtual void RanRoutine(const std::string& place, const TensorType& result,
                          Clock::time_point start) = 0;

  // Around a plan's steps. A run is void if the plan has guessed wrong.
  virtual void StartPlan(const std::shared_ptr<const Plan>& plan) = 0;
  virtual void EndPlan(const Sizing& sizing, bool is_void) = 0;

  // Asked now and then in a loop, which may have no steps.
  virtual bool WantsStop() = 0;
};

}  // namespace weldnn

#endif  // WELDNN_API_SESSION_OBSERVER_H_
