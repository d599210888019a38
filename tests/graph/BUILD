cc_test(
    name = "graph_test",
    size = "small",
    srcs = [
        "builder_operators_test.cc",
        "builder_test.cc",
        "prune_test.cc",
        "sizes_test.cc",
    ],
    deps = [
        "//graph",
        "//ops",
        "@toolchain//:gtest",
    ],
)
