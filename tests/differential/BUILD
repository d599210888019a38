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
    name = "network",
    testonly = True,
    srcs = ["check.cc"],
    visibility = ["//tests:__subpackages__"],
    deps = [
        ":builder",
        "//api:compiler",
        "//base",
        "//codegen/backend",
        "//graph",
        "//graph/reference",
        "//runtime",
        "//tests/targets:run",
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
        "//api:compiler",
        "//ops",
    ],
    alwayslink = True,
)

cc_test(
    name = "differential_test",
    size = "large",
    env_inherit = ["WELDNN_ROUND"],
    shard_count = 2,
    deps = [
        ":network",
        ":suites",
    ],
)
