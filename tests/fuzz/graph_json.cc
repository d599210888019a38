// The fuzz target for graph JSON.

#include "weldnn/graph_json.h"

#include "tests/fuzz/check_graph.h"
#include "tests/fuzz/target.h"

namespace weldnn::fuzz {

absl::Status Read(std::string_view bytes) {
  Draw draw(bytes);
  return CheckGraph(ReadGraphJson(Save(bytes)), draw);
}

}  // namespace weldnn::fuzz
