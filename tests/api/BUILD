cc_test(
    name = "context_test",
    size = "small",
    srcs = ["context_test.cc"],
    deps = [
        "//api:context",
        "//base",
        "//graph",
        "//tests/runtime:allocations",
        "@toolchain//:gtest",
    ],
)
