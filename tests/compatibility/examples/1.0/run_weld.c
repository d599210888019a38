/* Runs a .weld file with the runtime library alone: fills its float32 inputs
 * with 0, 1, 2, ... and prints how each float32 output begins.
 *
 *   run_weld model.weld
 */

#include <stdio.h>
#include <stdlib.h>

#include "weldnn/weldnn_c.h"

static void Check(weldnn_status status) {
  if (status == WELDNN_OK) return;
  fprintf(stderr, "%s\n", weldnn_last_error());
  exit(1);
}

static void* Zeros(size_t count, size_t size) {
  void* memory = calloc(count + 1, size);
  if (memory == NULL) abort();
  return memory;
}

static size_t FloatsIn(const weldnn_port* port) {
  return port->type.data_type == WELDNN_FLOAT32 ? port->bytes / 4 : 0;
}

int main(int argc, char** argv) {
  if (argc != 2) {
    fprintf(stderr, "Usage: run_weld MODEL.weld\n");
    return 2;
  }
  weldnn_context* context;
  weldnn_model* model;
  Check(weldnn_context_create(NULL, &context));
  Check(weldnn_model_load(context, argv[1], &model));

  const weldnn_ports in = weldnn_model_inputs(model);
  weldnn_input* inputs = Zeros(in.count, sizeof(weldnn_input));
  for (size_t i = 0; i < in.count; ++i) {
    const weldnn_port* port = &in.items[i];
    float* data = Zeros(port->bytes, 1);
    for (size_t j = 0; j < FloatsIn(port); ++j) data[j] = (float)j;
    inputs[i] = (weldnn_input){port->name, data, port->bytes};
  }
  const weldnn_ports out = weldnn_model_outputs(model);
  weldnn_output* outputs = Zeros(out.count, sizeof(weldnn_output));
  for (size_t i = 0; i < out.count; ++i) {
    const weldnn_port* port = &out.items[i];
    outputs[i] =
        (weldnn_output){port->name, Zeros(port->bytes, 1), port->bytes};
  }

  Check(weldnn_model_run(model, inputs, in.count, outputs, out.count, NULL, 0));

  for (size_t i = 0; i < out.count; ++i) {
    printf("%s:", outputs[i].name);
    for (size_t j = 0; j < FloatsIn(&out.items[i]) && j < 8; ++j)
      printf(" %g", ((const float*)outputs[i].data)[j]);
    printf("\n");
    free(outputs[i].data);
  }
  for (size_t i = 0; i < in.count; ++i) free((void*)inputs[i].data);
  free(inputs);
  free(outputs);
  weldnn_model_destroy(model);
  weldnn_context_destroy(context);
  return 0;
}
