# A Network without its Check.
cc_library(
    name = "builder",
    testonly = True,
    srcs = ["network.cc"],
    hdrs = [
        "is_close.h",
        "movement.h",
        "network.h",
        "seeds.h",
    ],
    visibility = ["//tests:__subpackages__"],
    deps = [
        "//base",
        "//graph",
        "@toolchain//:gtest",
    ],
)

cc_library(
    name = "variants",
    testonly = True,
    srcs = [
        "guarded_run.cc",
        "variants.cc",
    ],
    hdrs = [
        "guarded_run.h",
        "variants.h",
    ],
    visibility = ["//tests:__subpackages__"],
    deps = [
        "//api/driver",
        "//api/driver:packer",
        "//base",
        "//codegen/backend",
        "//runtime",
        "//runtime:program",
        "//tests/targets:run",
    ],
)

cc_library(
    name = "network",
    testonly = True,
    srcs = ["check.cc"],
    visibility = ["//tests:__subpackages__"],
    deps = [
        ":builder",
        ":variants",
        "//graph",
        "//graph/reference",
        "@toolchain//:gtest",
    ],
)

cc_library(
    name = "suites",
    testonly = True,
    srcs = glob(["*_test.cc"]),
    visibility = ["//tests/wasm:__pkg__"],
    deps = [
        ":builder",
        "//api/driver",
        "//base",
        "//codegen/backend",
        "//ops",
    ],
    alwayslink = True,
)

cc_test(
    name = "differential_test",
    size = "large",
    env_inherit = [
        "WELDNN_BOCHS",
        "WELDNN_ROUND",
    ],
    shard_count = 2,
    deps = [
        ":network",
        ":suites",
    ],
)
