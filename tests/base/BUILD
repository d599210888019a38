cc_test(
    name = "base_test",
    size = "small",
    srcs = glob(["*_test.cc"]),
    deps = [
        "//base",
        "@toolchain//:gtest",
    ],
)
