cc_test(
    name = "math_test",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    deps = [
        "//base",
        "//codegen/backend",
        "//codegen/math",
        "//runtime",
        "//runtime:program",
        "@toolchain//:absl",
        "@toolchain//:gtest",
    ],
)
