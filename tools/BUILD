cc_binary(
    name = "weldnn",
    srcs = ["main.cc"],
    visibility = ["//visibility:public"],
    deps = ["//tools/cli"],
)

exports_files(
    ["main.cc"],
    visibility = ["//tools/sdk:__pkg__"],
)
