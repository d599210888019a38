cc_test(
    name = "context_test",
    size = "small",
    srcs = ["context_test.cc"],
    deps = [
        "//api:context",
        "//base",
        "//graph",
        "//tests/runtime:allocations",
        "@toolchain//:gtest",
    ],
)

cc_library(
    name = "run_compiled",
    testonly = True,
    hdrs = ["run_compiled.h"],
    visibility = ["//tests:__subpackages__"],
    deps = [
        "//api:context",
        "//base",
    ],
)
