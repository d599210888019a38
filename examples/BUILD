cc_binary(
    name = "edges",
    srcs = ["edges.cc"],
    visibility = ["//tests/examples:__pkg__"],
    deps = ["//:weldnn"],
)
