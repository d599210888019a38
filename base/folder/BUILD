cc_library(
    name = "folder",
    srcs = ["folder.cc"],
    hdrs = ["folder.h"],
    visibility = [
        "//runtime/wasm:__pkg__",
        "//tools/cli:__pkg__",
    ],
    deps = ["//base"],
)
