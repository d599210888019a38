/* Compiles a graph in the SDK's helper, and prints its first output's name.
 *
 * Usage: isolated GRAPH.json
 */

#include <stdio.h>

#include "weldnn/weldnn_c.h"

int main(int argc, char** argv) {
  const weldnn_isolation_options isolation = {.size = sizeof(isolation)};
  const weldnn_context_options options = {.size = sizeof(options),
                                          .isolation = &isolation};
  weldnn_context* context;
  weldnn_graph* graph;
  weldnn_model* model;
  if (argc != 2 || weldnn_context_create(&options, &context) ||
      weldnn_graph_read_json(argv[1], &graph) ||
      weldnn_compile(context, graph, NULL, &model))
    return puts(weldnn_last_error()), 1;
  puts(weldnn_model_outputs(model).items[0].name);
  return 0;
}
