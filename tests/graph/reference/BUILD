cc_test(
    name = "evaluate_test",
    size = "small",
    srcs = ["evaluate_test.cc"],
    deps = [
        "//graph",
        "//graph/reference",
        "@toolchain//:gtest",
    ],
)
