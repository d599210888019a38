cc_library(
    name = "npy",
    srcs = [
        "npy.cc",
        "npy_header.cc",
        "npy_header.h",
    ],
    hdrs = ["npy.h"],
    visibility = [
        "//api:__subpackages__",
        "//include:__pkg__",
        "//tests:__subpackages__",
        "//tools:__subpackages__",
    ],
    deps = [
        "//base",
    ],
)

cc_library(
    name = "graph_json",
    srcs = [
        "graph_json.cc",
        "graph_json_parts.cc",
        "graph_json_syntax.cc",
        "graph_json_syntax.h",
    ],
    hdrs = [
        "graph_json.h",
        "graph_json_parts.h",
    ],
    visibility = [
        "//api:__subpackages__",
        "//include:__pkg__",
        "//tests:__subpackages__",
        "//tools:__subpackages__",
    ],
    deps = [
        ":weights_files",
        "//base",
        "//graph",
        "//ops",
    ],
)

cc_library(
    name = "weights_files",
    srcs = ["weights_files.cc"],
    hdrs = ["weights_files.h"],
    visibility = ["//formats:__subpackages__"],
    deps = [
        "//base",
        "//ops",
    ],
)
