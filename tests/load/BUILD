cc_test(
    name = "load_test",
    size = "medium",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    env_inherit = ["WELDNN_LOAD_SECONDS"],
    deps = [
        "//api/cpp",
        "//base",
        "//graph",
        "//graph/reference",
        "//tests/api:promise",
        "//tests/differential:builder",
        "@toolchain//:gtest",
    ],
)
