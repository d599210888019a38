/* WeldNN's C ABI, which docs/c-api.md describes.
 *
 * Later versions only add: functions, enumerators, and members at the end of a
 * struct that starts with its `size`. Set that to the struct's sizeof, and the
 * members that you do not need to zero. A pointer to options may be NULL.
 *
 * No call aborts, prints or throws. A call that fails sets the handle that it
 * would have made to NULL. Handles may be destroyed in any order and with work
 * in flight, and destroying NULL does nothing. Any number of threads may use a
 * handle at once, except a builder. Text is UTF-8.
 */

#ifndef WELDNN_WELDNN_C_H_
#define WELDNN_WELDNN_C_H_

/* NOLINTBEGIN(readability-identifier-naming,modernize-use-using) */

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The release. The CLI and the packages take theirs from this line. */
#define WELDNN_VERSION "1.1.0"

#define WELDNN_ABI_VERSION 1

/* ---- In both libweldnn.so and libweldnn_runtime.so ----------------------- */

/* The library's WELDNN_VERSION. It serves programs built for that or a lower
 * one. */
const char* weldnn_version(void);
/* The library's WELDNN_ABI_VERSION, which additions do not change. */
uint32_t weldnn_abi_version(void);

typedef int32_t weldnn_status;
enum {
  WELDNN_OK = 0,
  WELDNN_INVALID_ARGUMENT = 1,
  WELDNN_NOT_FOUND = 2,
  WELDNN_UNSUPPORTED = 3, /* Such as a newer file, or one for another CPU. */
  WELDNN_DAMAGED = 4,
  WELDNN_OUT_OF_RESOURCES = 5, /* Memory, threads or disk. */
  WELDNN_CONTEXT_LOST = 6,
  WELDNN_CANCELLED = 7,
  WELDNN_FAILED = 8,
  WELDNN_TIMED_OUT = 9, /* These two come only from a context's helper. */
  WELDNN_HELPER_DIED = 10
};

/* Why this thread's last failed call failed; in a callback, why its work did.
 * Valid until the next failure on this thread. */
const char* weldnn_last_error(void);

/* Two 4-bit elements share a byte, the first in its low half. */
typedef int32_t weldnn_data_type;
enum {
  WELDNN_FLOAT32 = 0,
  WELDNN_FLOAT16 = 1,
  WELDNN_INT32 = 2,
  WELDNN_UINT32 = 3,
  WELDNN_INT64 = 4,
  WELDNN_UINT64 = 5,
  WELDNN_INT8 = 6,
  WELDNN_UINT8 = 7,
  WELDNN_INT4 = 8,
  WELDNN_UINT4 = 9,
  WELDNN_FLOAT64 = 10,
  WELDNN_BFLOAT16 = 11,
  WELDNN_INT16 = 12,
  WELDNN_UINT16 = 13
};

typedef struct weldnn_tensor_type {
  weldnn_data_type data_type;
  size_t rank;
  const int64_t* shape;
} weldnn_tensor_type;

/* An input or output. It lasts as long as the handle that it came from. */
typedef struct weldnn_port {
  const char* name;
  weldnn_tensor_type type;
  size_t bytes;
} weldnn_port;

typedef struct weldnn_ports {
  size_t count;
  const weldnn_port* items;
} weldnn_ports;

/* The caller's memory for the port `name`: dense, row-major, and aligned to
 * its elements. */
typedef struct weldnn_input {
  const char* name;
  const void* data;
  size_t bytes;
} weldnn_input;

typedef struct weldnn_output {
  const char* name;
  void* data;
  size_t bytes;
} weldnn_output;

/* A context: threads, and a timeline. */

typedef struct weldnn_context weldnn_context;

/* For compiling in a helper process that can reach no file and no network; see
 * docs/embedding.md. Where there can be none, a build is WELDNN_UNSUPPORTED. */
typedef struct weldnn_isolation_options {
  size_t size;
  int64_t max_bytes;  /* The helper's, from 64 MiB to 1 TiB. 0: 8 GiB. */
  int64_t timeout_ms; /* For each program, up to 24 hours. 0: 5 minutes. */
  const char* helper; /* NULL: weldnn-helper, beside the library. */
} weldnn_isolation_options;

typedef struct weldnn_context_options {
  size_t size;
  int64_t threads;   /* 0: as many as the process may use. */
  int64_t max_bytes; /* 0: no cap. */
  /* NULL: the compiler runs in this process. */
  const weldnn_isolation_options* isolation;
} weldnn_context_options;

weldnn_status weldnn_context_create(const weldnn_context_options* options,
                                    weldnn_context** context);
/* Fails what is pending and all later calls, with WELDNN_CONTEXT_LOST. */
void weldnn_context_lose(weldnn_context* context);
/* Loses it, and waits for its callbacks. Its models can still be run. */
void weldnn_context_destroy(weldnn_context* context);

/* A model: a compiled graph. */

typedef struct weldnn_model weldnn_model;

/* Maps a .weld file, which is native code and must be trusted as such. */
weldnn_status weldnn_model_load(weldnn_context* context, const char* path,
                                weldnn_model** model);
/* The same from a file's bytes, at any alignment. Copies `data`. */
weldnn_status weldnn_model_load_from_memory(weldnn_context* context,
                                            const void* data, size_t bytes,
                                            weldnn_model** model);
void weldnn_model_destroy(weldnn_model* model);

weldnn_ports weldnn_model_inputs(const weldnn_model* model);
weldnn_ports weldnn_model_outputs(const weldnn_model* model);
size_t weldnn_model_workspace_bytes(const weldnn_model* model);

/* Runs on the calling thread and the context's. With no `workspace`, it borrows
 * one that the model keeps. */
weldnn_status weldnn_model_run(const weldnn_model* model,
                               const weldnn_input* inputs, size_t input_count,
                               const weldnn_output* outputs,
                               size_t output_count, void* workspace,
                               size_t workspace_bytes);

/* Tensors that a context holds. Writes, dispatches and reads take effect in the
 * order of their calls. A callback is called once, on a thread of the
 * context's, if the call that took it succeeded. It must not wait for the
 * context. */

typedef struct weldnn_tensor weldnn_tensor;

enum { WELDNN_READABLE = 1, WELDNN_WRITABLE = 2 };

/* It holds zeros. `usage` is a sum of the above. */
weldnn_status weldnn_tensor_create(weldnn_context* context,
                                   weldnn_tensor_type type, uint32_t usage,
                                   weldnn_tensor** tensor);
/* It holds a copy of `data`, and serves only as a graph's constant. */
weldnn_status weldnn_tensor_create_constant(weldnn_context* context,
                                            weldnn_tensor_type type,
                                            const void* data, size_t bytes,
                                            weldnn_tensor** tensor);
void weldnn_tensor_destroy(weldnn_tensor* tensor);

/* It has copied `data` when it returns. */
weldnn_status weldnn_write(weldnn_context* context, const weldnn_tensor* tensor,
                           const void* data, size_t bytes);

typedef struct weldnn_named_tensor {
  const char* name;
  const weldnn_tensor* tensor;
} weldnn_named_tensor;

weldnn_status weldnn_dispatch(weldnn_context* context,
                              const weldnn_model* model,
                              const weldnn_named_tensor* inputs,
                              size_t input_count,
                              const weldnn_named_tensor* outputs,
                              size_t output_count);

/* Waits for all that was queued before. */
weldnn_status weldnn_read(weldnn_context* context, const weldnn_tensor* tensor,
                          void* data, size_t bytes);

/* `data` lasts until the callback returns. */
typedef void (*weldnn_read_callback)(void* user, weldnn_status status,
                                     const void* data, size_t bytes);
weldnn_status weldnn_read_async(weldnn_context* context,
                                const weldnn_tensor* tensor,
                                weldnn_read_callback callback, void* user);

/* A session: a model that takes any shape that it allows, as docs/sessions.md
 * describes. It keeps its context. */

typedef struct weldnn_session weldnn_session;

enum {
  WELDNN_NO_FUSE = 1,
  WELDNN_STRICT = 2,
  WELDNN_ALLOW_BFLOAT16 = 4,
  WELDNN_COMPACT = 8 /* For a .weld file: each weight once, packed at load. */
};

typedef struct weldnn_compile_options {
  size_t size;
  uint64_t flags;           /* A sum of the above. */
  const char* cache_folder; /* NULL: no cache. */
  int64_t cache_bytes;      /* 0: the default. */
} weldnn_compile_options;

typedef struct weldnn_session_options {
  size_t size;
  const weldnn_compile_options* compile; /* May be NULL. */
  int64_t max_programs;                  /* 0: the default. */
  /* NULL, or asked now and then while a call compiles or is in a loop, on that
   * call's thread. Anything but 0 ends that call with WELDNN_CANCELLED. */
  int32_t (*should_stop)(void* user);
  void* user;
  uint64_t seed; /* For random operators that have none. 0: a random one. */
  /* 1: an output that is an input with rows appended has spare rows after each
   * matrix, and so more bytes. Fed back as it is, it is not copied. */
  int64_t grows_caches;
} weldnn_session_options;

/* A name that ends in .weld or .json is of that kind, and any other is ONNX.
 * The runtime library opens only .weld files. */
weldnn_status weldnn_session_open(weldnn_context* context, const char* path,
                                  const weldnn_session_options* options,
                                  weldnn_session** session);
/* From the bytes of a .weld file, at any alignment. Copies `data`. */
weldnn_status weldnn_session_from_weld(weldnn_context* context,
                                       const void* data, size_t bytes,
                                       const weldnn_session_options* options,
                                       weldnn_session** session);
void weldnn_session_destroy(weldnn_session* session);

/* The size of a symbolic dimension of an ONNX model. */
typedef struct weldnn_dim {
  const char* name;
  int64_t size;
} weldnn_dim;

enum { WELDNN_UNDECLARED = -1 };

/* It lasts as long as its session. */
typedef struct weldnn_declared_port {
  const char* name;
  weldnn_data_type data_type; /* Or WELDNN_UNDECLARED. */
  int32_t is_bool;            /* Then its elements are uint8, and 0 or 1. */
  int64_t rank;               /* Or WELDNN_UNDECLARED. */
  /* An open size is WELDNN_UNDECLARED. A name is "" if there is none. */
  const weldnn_dim* shape;
} weldnn_declared_port;

typedef struct weldnn_declared_ports {
  size_t count;
  const weldnn_declared_port* items;
} weldnn_declared_ports;

weldnn_declared_ports weldnn_session_inputs(const weldnn_session* session);
weldnn_declared_ports weldnn_session_optional_inputs(
    const weldnn_session* session);
weldnn_declared_ports weldnn_session_outputs(const weldnn_session* session);

typedef struct weldnn_property {
  const char* key;
  const char* value;
} weldnn_property;

typedef struct weldnn_metadata {
  const char* producer_name;
  const char* domain;
  const char* description;
  const char* graph_name;
  const char* graph_description;
  int64_t version;
  size_t custom_count;
  const weldnn_property* custom;
} weldnn_metadata;

/* It lasts as long as the session. */
const weldnn_metadata* weldnn_session_metadata(const weldnn_session* session);

/* A tensor in host memory: dense, row-major, and aligned to its elements. */
typedef struct weldnn_value {
  const char* name;
  weldnn_tensor_type type;
  const void* data;
  size_t bytes;
} weldnn_value;

typedef struct weldnn_values {
  size_t count;
  const weldnn_value* items;
} weldnn_values;

typedef struct weldnn_results weldnn_results;

/* Gives the `outputs` that are named, or with none all. */
weldnn_status weldnn_session_run(const weldnn_session* session,
                                 const weldnn_value* inputs, size_t input_count,
                                 const char* const* outputs,
                                 size_t output_count, weldnn_results** results);
/* In that order. They last as long as `results`. */
weldnn_values weldnn_results_values(const weldnn_results* results);
void weldnn_results_destroy(weldnn_results* results);

/* ---- In libweldnn.so only ------------------------------------------------ */

/* What each operator takes, for WebNN's opSupportLimits(). */

typedef struct weldnn_tensor_limits {
  const char* name; /* As in MLOpSupportLimits, such as "filter". */
  /* A bit, 1 << its weldnn_data_type, for each. Those after WELDNN_UINT4 are
   * not WebNN's. */
  uint64_t data_types;
  size_t min_rank;
  size_t max_rank;
} weldnn_tensor_limits;

typedef struct weldnn_operator_limits {
  const char* name;
  int32_t is_extension; /* WebNN has no such operator. */
  size_t tensor_count;
  const weldnn_tensor_limits* tensors; /* Its operands, and then its results. */
} weldnn_operator_limits;

typedef struct weldnn_support_limits {
  int64_t max_tensor_bytes;
  weldnn_tensor_limits any_tensor; /* Inputs, constants and outputs. */
  size_t operator_count;
  const weldnn_operator_limits* operators;
} weldnn_support_limits;

/* They are the library's, and last as long as the process. */
weldnn_status weldnn_get_support_limits(const weldnn_support_limits** limits);

/* Building a graph. A call that fails leaves the builder as it was. */

typedef struct weldnn_builder weldnn_builder;
typedef struct weldnn_graph weldnn_graph;

/* Only its builder accepts it. 0 stands for an option that is left out. */
typedef uint64_t weldnn_operand;

weldnn_status weldnn_builder_create(weldnn_builder** builder);
void weldnn_builder_destroy(weldnn_builder* builder);

weldnn_status weldnn_builder_input(weldnn_builder* builder, const char* name,
                                   weldnn_tensor_type type,
                                   weldnn_operand* operand);

/* An axis whose size each call settles. Axes with one name have one size, and
 * must have the same min, max and hint. 0 for any of those is the default. */
typedef struct weldnn_open_axis {
  size_t axis;
  const char* name;
  int64_t min;
  int64_t max;
  int64_t hint; /* The size that code is tuned for. */
} weldnn_open_axis;

/* What the shape of `type` has on those axes is ignored. */
weldnn_status weldnn_builder_open_input(
    weldnn_builder* builder, const char* name, weldnn_tensor_type type,
    const weldnn_open_axis* axes, size_t axis_count, weldnn_operand* operand);

/* Copies `data`. */
weldnn_status weldnn_builder_constant(weldnn_builder* builder,
                                      weldnn_tensor_type type, const void* data,
                                      size_t bytes, weldnn_operand* operand);
/* Shares the bytes of a constant tensor of `context`. */
weldnn_status weldnn_builder_constant_tensor(weldnn_builder* builder,
                                             weldnn_context* context,
                                             const weldnn_tensor* tensor,
                                             weldnn_operand* operand);

/* Any operator of docs/operators.md, such as "conv2d", with its operands in
 * that page's order. `attributes` is NULL, or a JSON object of its other
 * arguments and options, such as {"strides": [2, 2], "label": "stem"}.
 * `result_count` must be as many as it gives. */
weldnn_status weldnn_builder_apply(weldnn_builder* builder, const char* op,
                                   const weldnn_operand* operands,
                                   size_t operand_count, const char* attributes,
                                   weldnn_operand* results,
                                   size_t result_count);

/* The shape has -1 for an open extent, and lasts as long as the builder. */
weldnn_status weldnn_builder_type_of(const weldnn_builder* builder,
                                     weldnn_operand operand,
                                     weldnn_tensor_type* type);
/* One extent as attributes take it, such as "3" or "batch*tokens". The text
 * lasts as long as the builder. */
weldnn_status weldnn_builder_formula_of(weldnn_builder* builder,
                                        weldnn_operand operand, size_t axis,
                                        const char** formula);

typedef struct weldnn_named_operand {
  const char* name;
  weldnn_operand operand;
} weldnn_named_operand;

weldnn_status weldnn_builder_build(const weldnn_builder* builder,
                                   const weldnn_named_operand* outputs,
                                   size_t output_count, weldnn_graph** graph);

weldnn_status weldnn_graph_read_onnx(const char* path, const weldnn_dim* dims,
                                     size_t dim_count, weldnn_graph** graph);
weldnn_status weldnn_graph_read_json(const char* path, weldnn_graph** graph);
void weldnn_graph_destroy(weldnn_graph* graph);

/* Compiling. */

weldnn_status weldnn_compile(weldnn_context* context, const weldnn_graph* graph,
                             const weldnn_compile_options* options,
                             weldnn_model** model);

/* Writes a .weld file. With no `targets`, it is for the host. */
weldnn_status weldnn_compile_to_file(const weldnn_graph* graph,
                                     const char* path,
                                     const char* const* targets,
                                     size_t target_count,
                                     const weldnn_compile_options* options);

typedef struct weldnn_buffer weldnn_buffer;

/* Gives the bytes of that file. They last as long as `buffer`. */
weldnn_status weldnn_compile_to_memory(const weldnn_graph* graph,
                                       const char* const* targets,
                                       size_t target_count,
                                       const weldnn_compile_options* options,
                                       weldnn_buffer** buffer);
const void* weldnn_buffer_data(const weldnn_buffer* buffer);
size_t weldnn_buffer_bytes(const weldnn_buffer* buffer);
void weldnn_buffer_destroy(weldnn_buffer* buffer);

typedef struct weldnn_build weldnn_build;

/* The callback owns `model`, which is NULL after a failure. */
typedef void (*weldnn_compile_callback)(void* user, weldnn_status status,
                                        weldnn_model* model);
/* Compiles on a thread of the context's. `build` may be NULL. */
weldnn_status weldnn_compile_async(weldnn_context* context,
                                   const weldnn_graph* graph,
                                   const weldnn_compile_options* options,
                                   weldnn_compile_callback callback, void* user,
                                   weldnn_build** build);
/* Unless it has finished, the build ends with WELDNN_CANCELLED. */
void weldnn_build_cancel(weldnn_build* build);
/* The build goes on. */
void weldnn_build_destroy(weldnn_build* build);

/* All that the main() of a context's helper does, for an embedder that brings
 * its own. Call it before any thread starts, and exit with its result. */
int weldnn_helper_main(void);

/* Other ways to open a session. */

/* Copies `data`. */
weldnn_status weldnn_session_from_onnx(weldnn_context* context,
                                       const void* data, size_t bytes,
                                       const weldnn_session_options* options,
                                       weldnn_session** session);
weldnn_status weldnn_session_from_graph(weldnn_context* context,
                                        const weldnn_graph* graph,
                                        const weldnn_session_options* options,
                                        weldnn_session** session);

/* One normalization, as docs/normalization.md describes. */

typedef struct weldnn_normalization weldnn_normalization;

enum {
  WELDNN_BATCH_NORM = 0,
  WELDNN_GROUP_NORM = 1,
  WELDNN_LOCAL_RESPONSE = 2
};

enum {
  WELDNN_FORWARD_INFERENCE = 0,
  WELDNN_FORWARD_TRAINING = 1,
  WELDNN_BACKWARD = 2,
  WELDNN_BACKWARD_DATA = 3,
  WELDNN_BACKWARD_WEIGHTS = 4
};

enum {
  WELDNN_USE_GLOBAL_STATS = 1,
  WELDNN_USE_SCALE = 2,
  WELDNN_USE_SHIFT = 4,
  WELDNN_FUSE_NORM_RELU = 8,
  WELDNN_WITHIN_CHANNEL = 16 /* The region of a local response norm. */
};

/* No member has a default. Those of other algorithms are ignored. */
typedef struct weldnn_normalization_descriptor {
  size_t size;
  int32_t algorithm;
  int32_t kind;
  uint64_t flags;
  weldnn_tensor_type src;
  int64_t axis;
  double epsilon; /* Batch and group norm. */
  int64_t groups; /* Group norm. */
  int64_t window; /* This and the rest: local response norm. */
  double alpha;
  double beta;
  double k;
} weldnn_normalization_descriptor;

/* `forward_hint` is NULL, or for a backward kind the pass that it follows. */
weldnn_status weldnn_normalization_create(
    weldnn_context* context, const weldnn_normalization_descriptor* descriptor,
    const weldnn_normalization* forward_hint,
    weldnn_normalization** normalization);
void weldnn_normalization_destroy(weldnn_normalization* normalization);

weldnn_ports weldnn_normalization_inputs(const weldnn_normalization* norm);
weldnn_ports weldnn_normalization_optional_inputs(
    const weldnn_normalization* norm);
weldnn_ports weldnn_normalization_outputs(const weldnn_normalization* norm);

weldnn_status weldnn_normalization_run(const weldnn_normalization* norm,
                                       const weldnn_input* inputs,
                                       size_t input_count,
                                       const weldnn_output* outputs,
                                       size_t output_count);

#ifdef __cplusplus
}
#endif

/* NOLINTEND(readability-identifier-naming,modernize-use-using) */

#endif /* WELDNN_WELDNN_C_H_ */
