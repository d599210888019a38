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

exports_files(
    glob(["v*/*"]),
    visibility = ["//tests/fuzz:__pkg__"],
)
