cc_test(
    name = "normalization_test",
    size = "large",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    shard_count = 2,
    deps = [
        "//api/cpp",
        "//api/driver",
        "//api/normalization",
        "//base",
        "//graph",
        "//graph/reference",
        "//runtime",
        "//tests/conformance:compare",
        "//tests/runtime:allocations",
        "@toolchain//:gtest",
    ],
)
