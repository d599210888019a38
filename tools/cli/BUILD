package(default_visibility = [
    "//python:__subpackages__",
    "//tests/tools:__pkg__",
    "//tools:__pkg__",
    "//tools/sdk:__pkg__",
])

cc_library(
    name = "cli",
    srcs = glob(
        ["**/*.cc"],
        exclude = ["running/outputs.cc"],
    ),
    hdrs = glob(
        ["**/*.h"],
        exclude = ["running/outputs.h"],
    ),
    deps = [
        ":outputs",
        "//api/cache",
        "//api/driver",
        "//api/driver:machine_limits",
        "//api/driver:model",
        "//api/driver:weld_file",
        "//api/driver/wasm",
        "//api/session",
        "//base",
        "//formats:file_kind",
        "//formats:graph_json",
        "//formats:npy",
        "//formats/onnx",
        "//graph",
        "//graph/reference",
        "//include:c",
        "//runtime",
        "//runtime:program",
        "//runtime:thread_pool",
        "//runtime/weld",
        "//runtime/weld:load",
    ],
)

cc_library(
    name = "outputs",
    srcs = ["running/outputs.cc"],
    hdrs = ["running/outputs.h"],
    deps = [
        "//base",
        "//runtime:program",
    ],
)
