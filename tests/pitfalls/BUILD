cc_test(
    name = "pitfalls_test",
    srcs = ["pitfalls_test.cc"],
    deps = [
        "//api/cpp",
        "//base",
        "//graph",
        "//tests/differential:network",
        "@toolchain//:gtest",
    ],
)
