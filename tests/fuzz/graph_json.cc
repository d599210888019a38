// The fuzz target for graph JSON.

#include "weldnn/graph_json.h"

#include "tests/fuzz/check_graph.h"
#include "tests/fuzz/target.h"

namespace weldnn::fuzz {

absl::Status Read(std::string_view bytes) {
  return CheckGraph(ReadGraphJson(Save(bytes)));
}

}  // namespace weldnn::fuzz
