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
    name = "weld_file",
    srcs = ["weld_file.cc"],
    hdrs = ["weld_file.h"],
    deps = [
        ":coverage",
        ":driver",
        ":model",
        "//api/cache",
        "//base",
        "//codegen/backend",
        "//passes/pack",
        "//runtime:program",
        "//runtime/weld",
    ],
)

# Not in the library, which would otherwise hold LLD.
cc_library(
    name = "wasm_folder",
    srcs = [
        "slot_types.cc",
        "slot_types.h",
        "wasm_flow.cc",
        "wasm_flow.h",
        "wasm_folder.cc",
        "wasm_programs.cc",
        "wasm_programs.h",
    ],
    hdrs = ["wasm_folder.h"],
    deps = [
        ":coverage",
        ":driver",
        ":model",
        "//base",
        "//codegen",
        "//codegen/backend",
        "//codegen/backend:wasm_linker",
        "//formats/onnx",
        "//graph",
        "//passes/pack",
        "//runtime/wasm:writer",
    ],
)

cc_library(
    name = "shared_parts",
    srcs = ["shared_parts.cc"],
    hdrs = ["shared_parts.h"],
    deps = [
        ":driver",
        "//api/cache",
        "//base",
        "//codegen",
        "//codegen/backend",
        "//passes/pack",
        "//runtime",
    ],
)
