cc_test(
    name = "compatibility_test",
    size = "small",
    srcs = ["compatibility_test.cc"],
    data = glob(["v*/*"]),
    deps = [
        "//:weldnn",
        "@toolchain//:gtest",
    ],
)
