cc_test(
    name = "passes_test",
    srcs = glob(["*_test.cc"]),
    deps = [
        "//api/driver",
        "//base",
        "//graph",
        "//graph/prim",
        "//passes/common",
        "//passes/fuse",
        "//passes/operators",
        "//passes/pack",
        "//passes/rewrite",
        "//tests/differential:network",
        "@toolchain//:gtest",
    ],
)
