/* Sessions, files in memory, the helper and the support limits, from C. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "weldnn/weldnn_c.h"

static void Expect(int holds, const char* what) {
  if (holds) return;
  fprintf(stderr, "%s failed; the last error is: %s\n", what,
          weldnn_last_error());
  exit(1);
}

static void Call(weldnn_session* session) {
  const weldnn_declared_port port = weldnn_session_inputs(session).items[0];
  Expect(port.rank == 2 && port.shape[0].size == WELDNN_UNDECLARED &&
             strcmp(port.shape[0].name, "rows") == 0 && port.shape[1].size == 2,
         "the signature");

  const float x[] = {-1, 2, 3, -4};
  int64_t shape[] = {2, 2};
  const weldnn_value input = {"x", {WELDNN_FLOAT32, 2, shape}, x, sizeof(x)};
  weldnn_results* results;
  Expect(weldnn_session_run(session, &input, 1, NULL, 0, &results) == WELDNN_OK,
         "a run");
  const weldnn_value y = weldnn_results_values(results).items[0];
  const float* numbers = y.data;
  Expect(y.type.shape[0] == 4 && numbers[0] == 0 && numbers[2] == 3,
         "its result");
  weldnn_results_destroy(results);

  shape[0] = 1;
  shape[1] = 4;
  Expect(weldnn_session_run(session, &input, 1, NULL, 0, &results) ==
             WELDNN_INVALID_ARGUMENT,
         "refusing a shape");
  weldnn_session_destroy(session);
}

int main(void) {
  const weldnn_isolation_options isolation = {.size = sizeof(isolation),
                                              .timeout_ms = 600000};
  const weldnn_context_options isolated = {.size = sizeof(isolated),
                                           .isolation = &isolation};
  weldnn_context* context;
  Expect(weldnn_context_create(&isolated, &context) == WELDNN_OK, "a context");

  const weldnn_session_options options = {.size = sizeof(options),
                                          .max_programs = 2};
  weldnn_session* session;
  Expect(weldnn_session_open(context, "graph.json", &options, &session) ==
             WELDNN_OK,
         "opening");
  Call(session);

  const weldnn_compile_options compact = {.size = sizeof(compact),
                                          .flags = WELDNN_COMPACT};
  const char* target = "x86-64-v2";
  weldnn_graph* graph;
  weldnn_buffer* file;
  Expect(weldnn_graph_read_json("graph.json", &graph) == WELDNN_OK &&
             weldnn_compile_to_memory(graph, &target, 1, &compact, &file) ==
                 WELDNN_OK &&
             weldnn_session_from_weld(context, weldnn_buffer_data(file),
                                      weldnn_buffer_bytes(file), NULL,
                                      &session) == WELDNN_OK,
         "a file in memory");
  weldnn_buffer_destroy(file);
  weldnn_graph_destroy(graph);
  Call(session);
  weldnn_context_destroy(context);

  const weldnn_support_limits* limits;
  Expect(weldnn_get_support_limits(&limits) == WELDNN_OK &&
             limits->operator_count >= 95,
         "the support limits");
  return 0;
}
