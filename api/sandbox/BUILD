package(default_visibility = [
    "//api:__subpackages__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
    "//web:__subpackages__",
])

# What both processes need.
cc_library(
    name = "protocol",
    srcs = [
        "fields.cc",
        "fields.h",
        "protocol.cc",
        "request.cc",
        "shared_memory.cc",
    ],
    hdrs = [
        "descriptor.h",
        "protocol.h",
        "request.h",
        "shared_memory.h",
    ],
    deps = [
        "//api/driver",
        "//base",
        "//formats:graph_json",
        "//formats:graph_json_writer",
        "//graph",
        "//ops",
    ],
)

# The embedder's side.
cc_library(
    name = "sandbox",
    srcs = [
        "compile.cc",
        "helper.cc",
        "helper.h",
        "process.cc",
        "process.h",
    ],
    hdrs = ["compile.h"],
    deps = [
        ":protocol",
        "//api/cache",
        "//api/cpp:runtime",
        "//api/driver",
        "//api/driver:shared_parts",
        "//base",
        "//include:c",
        "//runtime/weld",
    ],
)

# The helper's side.
cc_library(
    name = "serve",
    srcs = [
        "confine.cc",
        "serve.cc",
    ],
    hdrs = ["confine.h"],
    deps = [
        ":protocol",
        "//api/driver",
        "//base",
        "//codegen/backend:headroom",
        "//include:c",
        "//passes/pack",
        "//runtime/weld",
    ],
)

# Shipped beside a shared library that has :serve.
cc_binary(
    name = "weldnn-helper",
    srcs = ["launcher.c"],
    linkopts = [
        "-Wl,--as-needed",
        "-ldl",
    ],
)

cc_binary(
    name = "static_helper",
    srcs = ["main.cc"],
    visibility = ["//visibility:public"],
    deps = [
        ":serve",
        "//include:c",
    ],
)
