// The sizes at which a random graph is to be called. They are drawn along with
// the graph, which drops those that it cannot serve.

#ifndef WELDNN_TESTS_RANDOM_CALLS_H_
#define WELDNN_TESTS_RANDOM_CALLS_H_

#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "base/dim.h"

namespace weldnn::test {

class Calls {
 public:
  // No call's tensor is to have more than `most_elements`.
  Calls(uint32_t seed, int64_t most_elements);

  // The first is the one that the graph is drawn at. Then come all 1, all 2,
  // the hints, and sizes around the edges of vectors, tiles and bands.
  const std::vector<Sizes>& all() const { return all_; }
  int64_t most_elements() const { return most_elements_; }

  // A new symbol that is `size` in the first call. In the others, it leaves
  // room for `rest` times as many elements.
  Dim Open(int64_t size, const Dim& rest);
  // A new symbol that equals `formula` in each call.
  Dim Alias(const Dim& formula);

  // Does nothing, and returns false, if the first would go.
  bool KeepOnly(absl::FunctionRef<bool(const Sizes&)> serves);
  // Brings back the calls of a copy. Names are not given twice.
  void GoBackTo(const Calls& earlier) { all_ = earlier.all_; }

 private:
  int64_t AnyEdge(int64_t hint, int64_t most);
  std::string NextName();

  std::mt19937 random_;
  int64_t most_elements_;
  std::vector<Sizes> all_;
  int names_ = 0;
};

}  // namespace weldnn::test

#endif  // WELDNN_TESTS_RANDOM_CALLS_H_
