cc_test(
    name = "weld_test",
    size = "small",
    srcs = ["weld_test.cc"],
    deps = [
        "//base",
        "//runtime:checksum",
        "//runtime:program",
        "//runtime/weld",
        "@toolchain//:gtest",
    ],
)
