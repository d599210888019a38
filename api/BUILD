package(default_visibility = [
    "//tests:__subpackages__",
    "//tools:__subpackages__",
])

cc_library(
    name = "api",
    hdrs = ["weldnn.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":context",
        ":normalization",
        "//base",
        "//formats:graph_json",
        "//formats:npy",
        "//formats/onnx",
        "//graph",
    ],
)

cc_library(
    name = "context",
    srcs = ["context.cc"],
    hdrs = ["context.h"],
    deps = [
        ":compiler",
        "//base",
        "//graph",
        "//runtime",
        "//runtime:program",
        "//runtime:thread_pool",
    ],
)

cc_library(
    name = "normalization",
    srcs = [
        "normalization.cc",
        "normalization_graph.cc",
        "normalization_graph.h",
    ],
    hdrs = ["normalization.h"],
    deps = [
        ":compiler",
        ":context",
        "//base",
        "//graph",
        "//runtime",
        "//runtime:program",
    ],
)

cc_library(
    name = "compiler",
    srcs = [
        "compiler.cc",
        "in_place.cc",
        "in_place.h",
    ],
    hdrs = ["compiler.h"],
    deps = [
        "//base",
        "//codegen",
        "//graph",
        "//graph/prim",
        "//passes",
        "//runtime:program",
        "//runtime:thread_pool",
    ],
)
