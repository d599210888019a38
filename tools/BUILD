cc_binary(
    name = "weldnn",
    srcs = ["main.cc"],
    visibility = ["//visibility:public"],
    deps = ["//tools/cli"],
)
