// Small graphs of many shapes, with the answers that they must give.

#ifndef WELDNN_TESTS_LOAD_PROBLEM_H_
#define WELDNN_TESTS_LOAD_PROBLEM_H_

#include <cstdint>
#include <vector>

#include "graph/graph.h"
#include "weldnn/tensor.h"

namespace weldnn::test {

struct Sample {
  Tensor x;
  Tensor y;  // By the reference evaluator.
};

struct Problem {
  uint32_t seed;
  Graph graph;  // From "x" to "y".
  // Several, so that a run that is handed another's memory shows.
  std::vector<Sample> samples;
};

// One seed always gives the same.
Problem MakeProblem(uint32_t seed);

}  // namespace weldnn::test

#endif  // WELDNN_TESTS_LOAD_PROBLEM_H_
