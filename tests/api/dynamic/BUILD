cc_test(
    name = "dynamic_test",
    size = "small",
    srcs = glob(["*_test.cc"]),
    deps = [
        "//api/driver:model",
        "//api/dynamic",
        "//graph",
        "@toolchain//:gtest",
    ],
)
