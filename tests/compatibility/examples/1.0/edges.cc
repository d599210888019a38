// Finds where an image gets brighter from left to right: builds a graph,
// compiles it, and runs it.
//
//   tools/bazel run //examples:edges

#include <iostream>
#include <vector>

#include "weldnn/weldnn.h"

namespace {

absl::StatusOr<weldnn::Graph> BuildGraph() {
  using weldnn::DataType;
  weldnn::GraphBuilder b;
  auto image = b.Input("image", {DataType::kFloat32, {1, 1, 3, 8}});
  auto sobel = b.Constant({DataType::kFloat32, {1, 1, 3, 3}},
                          {-1, 0, 1, -2, 0, 2, -1, 0, 1});
  // Two operators, which compile to one kernel.
  return b.Build({{"edges", b.Relu(b.Conv2d(image, sobel))}});
}

absl::Status PrintEdges() {
  WELDNN_ASSIGN_OR_RETURN(auto graph, BuildGraph());
  WELDNN_ASSIGN_OR_RETURN(auto context, weldnn::Context::Create());
  WELDNN_ASSIGN_OR_RETURN(auto model, context.Compile(graph));

  const std::vector<float> image = {0, 0, 0, 1, 1, 1, 0, 0,  //
                                    0, 0, 0, 1, 1, 1, 0, 0,  //
                                    0, 0, 0, 1, 1, 1, 0, 0};
  std::vector<float> edges(model.outputs()[0].type.element_count());
  WELDNN_RETURN_IF_ERROR(model.Run({{"image", image}}, {{"edges", edges}}));

  std::cout << "edges:";
  for (float edge : edges) std::cout << " " << edge;
  std::cout << "\n";
  return absl::OkStatus();
}

}  // namespace

int main() {
  const absl::Status status = PrintEdges();
  if (!status.ok()) std::cerr << status.message() << "\n";
  return status.ok() ? 0 : 1;
}
