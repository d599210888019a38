package(default_visibility = [
    "//api:__subpackages__",
    "//include:__pkg__",
    "//python:__subpackages__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
    "//web:__subpackages__",
])

# All of a session but the ways to open one. It needs no compiler.
cc_library(
    name = "core",
    srcs = [
        "core.cc",
        "plan.cc",
        "ports.cc",
        "session.cc",
        "stored.cc",
    ],
    hdrs = [
        "core.h",
        "observer.h",
        "plan.h",
        "ports.h",
        "stored.h",
    ],
    deps = [
        "//api/cpp:runtime",
        "//base",
        "//include:api",
        "//runtime",
        "//runtime:program",
        "//runtime/weld",
        "//runtime/weld:load",
    ],
)

# A program links one of these two, as each defines Session::Open.

cc_library(
    name = "runtime",
    srcs = ["open_stored.cc"],
    deps = [
        ":core",
        "//base",
    ],
)

cc_library(
    name = "session",
    srcs = [
        "compiling_planner.cc",
        "open.cc",
        "source.cc",
        "staged.cc",
        "staged.h",
        "start.cc",
    ],
    hdrs = [
        "compiling_planner.h",
        "source.h",
        "start.h",
    ],
    deps = [
        ":core",
        "//api/cpp",
        "//api/driver",
        "//api/driver:model",
        "//api/driver:shared_parts",
        "//base",
        "//formats:graph_json",
        "//formats/onnx",
        "//runtime:timeline",
        "//runtime/weld",
    ],
)

cc_library(
    name = "queued",
    srcs = ["queued.cc"],
    hdrs = ["queued.h"],
    deps = [
        ":session",
        "//base",
        "//runtime:timeline",
    ],
)
