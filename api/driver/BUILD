package(default_visibility = [
    "//api:__subpackages__",
    "//python:__subpackages__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
])

cc_library(
    name = "driver",
    srcs = [
        "driver.cc",
        "phase.cc",
    ],
    hdrs = [
        "driver.h",
        "phase.h",
    ],
    deps = [
        "//base",
        "//codegen",
        "//codegen/backend",
        "//graph",
        "//graph/prim",
        "//include:api",
        "//passes",
        "//runtime:program",
        "//runtime:thread_pool",
    ],
)

cc_library(
    name = "model",
    srcs = [
        "growth.cc",
        "input_sizes.cc",
        "likely_sizes.cc",
        "model.cc",
    ],
    hdrs = [
        "growth.h",
        "input_sizes.h",
        "likely_sizes.h",
        "model.h",
    ],
    deps = [
        ":driver",
        "//base",
        "//formats/onnx",
        "//graph",
    ],
)

cc_library(
    name = "coverage",
    srcs = [
        "coverage.cc",
        "probes.cc",
        "probes.h",
    ],
    hdrs = ["coverage.h"],
    deps = [
        ":model",
        "//base",
        "//runtime:program",
    ],
)

cc_library(
    name = "packer",
    srcs = ["packer.cc"],
    hdrs = ["packer.h"],
    deps = [
        ":driver",
        "//base",
        "//passes/pack",
        "//runtime:program",
        "//runtime/weld",
    ],
)

cc_library(
    name = "weld_file",
    srcs = ["weld_file.cc"],
    hdrs = ["weld_file.h"],
    deps = [
        ":coverage",
        ":driver",
        ":model",
        ":packer",
        "//api/cache",
        "//base",
        "//codegen/backend",
        "//passes/pack",
        "//runtime:program",
        "//runtime/weld",
    ],
)

cc_library(
    name = "machine_limits",
    srcs = ["machine_limits.cc"],
    hdrs = ["machine_limits.h"],
    deps = [
        "//base",
        "//codegen:peak_loops",
        "//codegen/backend",
        "//runtime",
        "//runtime:thread_pool",
    ],
)

cc_library(
    name = "shared_parts",
    srcs = [
        "adopted_weights.cc",
        "shared_parts.cc",
    ],
    hdrs = [
        "adopted_weights.h",
        "shared_parts.h",
    ],
    deps = [
        ":driver",
        "//api/cache",
        "//base",
        "//codegen",
        "//codegen/backend",
        "//passes/pack",
        "//runtime",
        "//runtime:checksum",
    ],
)
