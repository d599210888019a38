package(default_visibility = [
    "//api:__subpackages__",
    "//include:__pkg__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
    "//web:__subpackages__",
])

# The part of context.h that needs no compiler.
cc_library(
    name = "runtime",
    srcs = ["context.cc"],
    deps = [
        "//base",
        "//include:api",
        "//runtime",
        "//runtime:program",
        "//runtime:thread_pool",
        "//runtime:timeline",
        "//runtime/weld",
    ],
)

cc_library(
    name = "context",
    srcs = ["compile.cc"],
    deps = [
        ":cache",
        ":runtime",
        "//base",
        "//graph",
        "//runtime:timeline",
    ],
)

cc_library(
    name = "cache",
    srcs = [
        "cache.cc",
        "cache_key.cc",
        "weld_compiler.cc",
    ],
    hdrs = [
        "cache.h",
        "cache_key.h",
        "weld_compiler.h",
    ],
    # The ID tells one build of the compiler from another.
    linkopts = ["-Wl,--build-id"],
    deps = [
        ":compiler",
        ":runtime",
        "//base",
        "//codegen/backend",
        "//runtime:checksum",
        "//runtime:thread_pool",
        "//runtime/weld",
    ],
)

cc_library(
    name = "normalization",
    srcs = [
        "normalization.cc",
        "normalization_graph.cc",
        "normalization_graph.h",
    ],
    deps = [
        ":compiler",
        ":context",
        "//base",
        "//graph",
        "//runtime",
        "//runtime:program",
    ],
)

# Not in the library, which would otherwise hold LLD.
cc_library(
    name = "wasm_compiler",
    srcs = ["wasm_compiler.cc"],
    hdrs = ["wasm_compiler.h"],
    deps = [
        ":compiler",
        "//base",
        "//codegen",
        "//codegen/backend",
        "//codegen/backend:wasm_linker",
        "//graph",
        "//passes",
        "//runtime/wasm:writer",
    ],
)

cc_library(
    name = "compiler",
    srcs = [
        "compiler.cc",
        "phase.cc",
    ],
    hdrs = [
        "compiler.h",
        "compiler_setup.h",
        "phase.h",
    ],
    deps = [
        "//base",
        "//codegen",
        "//codegen/backend",
        "//graph",
        "//graph/prim",
        "//passes",
        "//runtime:program",
        "//runtime:thread_pool",
    ],
)
