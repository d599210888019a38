cc_test(
    name = "passes_test",
    srcs = glob(["*_test.cc"]),
    deps = [
        "//api:compiler",
        "//graph",
        "//graph/prim",
        "//passes",
        "//tests/differential:network",
        "@toolchain//:gtest",
    ],
)
