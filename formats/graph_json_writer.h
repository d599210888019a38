// Writes a graph as graph JSON, with a line for each tensor and node.

#ifndef WELDNN_FORMATS_GRAPH_JSON_WRITER_H_
#define WELDNN_FORMATS_GRAPH_JSON_WRITER_H_

#include <cstdint>
#include <functional>
#include <string>

#include "graph/graph.h"

namespace weldnn {

struct WeightsPlace {
  std::string file;
  int64_t offset;
};

// An input has its name there, and any other value is "v" and its number. So is
// an output, and one that stands twice stands once. The graph's constraints are
// left out. Without a `place` for them, constants hold their own data.
std::string ToJson(
    const Graph& graph,
    const std::function<WeightsPlace(const Buffer&)>& place = {});

}  // namespace weldnn

#endif  // WELDNN_FORMATS_GRAPH_JSON_WRITER_H_
