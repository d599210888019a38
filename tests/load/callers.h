// Sessions that many threads call at changing sizes: one that keeps compiling,
// one with control flow, and one of integers.

#ifndef WELDNN_TESTS_LOAD_CALLERS_H_
#define WELDNN_TESTS_LOAD_CALLERS_H_

#include <atomic>
#include <cstdint>

#include "tests/load/dice.h"
#include "weldnn/session.h"

namespace weldnn::test {

class Callers {
 public:
  explicit Callers(const Context& context);

  // Makes one call. Anything wrong fails the current test.
  void Call(Dice& dice);

  int64_t results() const { return results_; }
  int64_t stopped() const { return stopped_; }

 private:
  const Session open_;
  const Session flow_;
  const Session int8_;
  std::atomic<int64_t> results_ = 0;
  std::atomic<int64_t> stopped_ = 0;  // By their own threads.
};

}  // namespace weldnn::test

#endif  // WELDNN_TESTS_LOAD_CALLERS_H_
