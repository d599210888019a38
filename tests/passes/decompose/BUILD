cc_test(
    name = "decompose_test",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    env_inherit = ["WELDNN_SHARED"],
    tags = ["external"],
    deps = [
        "//base",
        "//graph",
        "//graph/prim",
        "//graph/reference",
        "//ops/reference",
        "//passes/decompose",
        "//passes/operators",
        "//tests/conformance:compare",
        "//tests/conformance:harness",
        "//tests/differential:variants",
        "@toolchain//:gtest",
    ],
)
