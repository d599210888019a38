cc_test(
    name = "ops_test",
    size = "small",
    srcs = [
        "op_table_test.cc",
        "validate_test.cc",
    ],
    data = ["//docs:operators.md"],
    deps = [
        "//ops",
        "//ops/docs:page",
        "@toolchain//:gtest",
    ],
)
