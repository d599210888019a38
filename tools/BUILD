cc_binary(
    name = "weldnn",
    visibility = ["//visibility:public"],
    deps = ["//tools/cli"],
)
