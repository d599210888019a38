// Writes a graph as graph JSON, with a line for each tensor and node.

#ifndef WELDNN_TESTS_RANDOM_TO_JSON_H_
#define WELDNN_TESTS_RANDOM_TO_JSON_H_

#include <string>

#include "graph/graph.h"

namespace weldnn::test {

// An output has its value's name there, so one that stands twice stands once.
std::string ToJson(const Graph& graph);

}  // namespace weldnn::test

#endif  // WELDNN_TESTS_RANDOM_TO_JSON_H_
