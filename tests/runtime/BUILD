cc_library(
    name = "allocations",
    testonly = True,
    srcs = ["allocations.cc"],
    hdrs = ["allocations.h"],
    visibility = ["//tests:__subpackages__"],
    alwayslink = True,
)

cc_test(
    name = "runtime_test",
    size = "small",
    timeout = "moderate",
    srcs = glob(["*_test.cc"]),
    deps = [
        ":allocations",
        "//base",
        "//runtime",
        "//runtime:program",
        "//runtime:thread_pool",
        "@toolchain//:gtest",
    ],
)
