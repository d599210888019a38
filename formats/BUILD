cc_library(
    name = "npy",
    srcs = [
        "npy.cc",
        "npy_header.cc",
        "npy_header.h",
    ],
    visibility = [
        "//api:__subpackages__",
        "//include:__pkg__",
        "//python:__subpackages__",
        "//tests:__subpackages__",
        "//tools:__subpackages__",
    ],
    deps = [
        ":file_kind",
        "//base",
        "//include:formats",
    ],
)

cc_library(
    name = "graph_json",
    srcs = [
        "graph_json.cc",
        "graph_json_parts.cc",
        "graph_json_sizes.cc",
        "graph_json_syntax.cc",
        "graph_json_syntax.h",
    ],
    hdrs = [
        "graph_json_parts.h",
        "graph_json_sizes.h",
    ],
    visibility = [
        "//api:__subpackages__",
        "//include:__pkg__",
        "//python:__subpackages__",
        "//tests:__subpackages__",
        "//tools:__subpackages__",
    ],
    deps = [
        ":file_kind",
        ":weights_files",
        "//base",
        "//graph",
        "//include:formats",
        "//ops",
    ],
)

cc_library(
    name = "graph_json_writer",
    srcs = ["graph_json_writer.cc"],
    hdrs = ["graph_json_writer.h"],
    visibility = [
        "//api:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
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
        ":file_kind",
        "//base",
        "//ops",
    ],
)

cc_library(
    name = "file_kind",
    srcs = ["file_kind.cc"],
    hdrs = ["file_kind.h"],
    visibility = [
        "//formats:__subpackages__",
        "//tools/cli:__pkg__",
    ],
    deps = ["//base"],
)
