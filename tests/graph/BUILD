cc_library(
    name = "prune",
    testonly = True,
    srcs = ["prune.cc"],
    hdrs = ["prune.h"],
    visibility = ["//tests/random:__pkg__"],
    deps = [
        "//base",
        "//graph",
    ],
)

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
        ":prune",
        "//graph",
        "//ops",
        "@toolchain//:gtest",
    ],
)
