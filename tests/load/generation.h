// A decoder whose caches many threads extend, fork and drop.

#ifndef WELDNN_TESTS_LOAD_GENERATION_H_
#define WELDNN_TESTS_LOAD_GENERATION_H_

#include <array>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <vector>

#include "tests/load/dice.h"
#include "weldnn/session.h"

namespace weldnn::test {

class Generation {
 public:
  explicit Generation(const Context& context);

  // Adds tokens to a beam, as other threads may be doing too. Anything wrong
  // fails the current test.
  void Step(Dice& dice);
  // Not while a thread steps.
  void DropCaches() { beams_ = {}; }

  int64_t steps() const { return steps_; }
  int64_t steps_in_place() const { return steps_in_place_; }

 private:
  struct Beam {
    std::vector<int64_t> tokens;
    Tensor keys = {{DataType::kFloat32, {1, 2, 0, 4}}};
    Tensor values = keys;
  };

  const Context context_;
  std::mutex mutex_;
  Session session_;
  std::array<Beam, 4> beams_;
  std::atomic<int64_t> steps_ = 0;
  std::atomic<int64_t> steps_in_place_ = 0;
};

}  // namespace weldnn::test

#endif  // WELDNN_TESTS_LOAD_GENERATION_H_
