cc_test(
    name = "compatibility_test",
    size = "small",
    srcs = ["compatibility_test.cc"],
    data = glob(["v*/**"]),
    deps = [
        "//:weldnn",
        "//runtime/weld",
        "//tests/api:run_compiled",
        "//tests/differential:builder",
        "//tests/targets:run",
        "@toolchain//:gtest",
    ],
)

exports_files(
    glob(["v*/*"]),
    visibility = ["//tests/fuzz:__pkg__"],
)
