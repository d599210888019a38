cc_test(
    name = "api_test",
    size = "medium",
    srcs = glob(["*_test.cc"]) + ["fixtures.h"],
    deps = [
        ":promise",
        "//:weldnn",
        "//api/cache",
        "//api/cpp",
        "//api/driver:weld_file",
        "//base",
        "//graph",
        "//tests/runtime:allocations",
        "@toolchain//:gtest",
    ],
)

cc_library(
    name = "promise",
    testonly = True,
    hdrs = ["promise.h"],
    visibility = ["//tests:__subpackages__"],
    deps = ["//base"],
)

cc_library(
    name = "run_compiled",
    testonly = True,
    hdrs = ["run_compiled.h"],
    visibility = ["//tests:__subpackages__"],
    deps = [
        "//api/cpp",
        "//base",
        "//graph",
    ],
)
