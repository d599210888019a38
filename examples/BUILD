cc_binary(
    name = "edges",
    srcs = ["edges.cc"],
    visibility = ["//tests/examples:__pkg__"],
    deps = ["//:weldnn"],
)

cc_binary(
    name = "train_norm",
    srcs = ["train_norm.cc"],
    visibility = ["//tests/examples:__pkg__"],
    deps = ["//:weldnn"],
)

cc_binary(
    name = "run_weld",
    srcs = ["run_weld.c"],
    deps = ["//:runtime"],
)
