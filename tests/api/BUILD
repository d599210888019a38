exports_files(
    ["fixtures.h"],
    visibility = ["//tests/api:__subpackages__"],
)

cc_test(
    name = "api_test",
    size = "medium",
    srcs = glob(
        ["*_test.cc"],
        exclude = ["fork_test.cc"],
    ) + ["fixtures.h"],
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

# Apart, so that no other test's threads are about.
cc_test(
    name = "fork_test",
    size = "medium",
    srcs = [
        "fixtures.h",
        "fork_test.cc",
    ],
    deps = [
        ":promise",
        "//:weldnn",
        "//base",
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
