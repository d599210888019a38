cc_library(
    name = "network",
    testonly = True,
    srcs = ["network.cc"],
    hdrs = [
        "movement.h",
        "network.h",
        "seeds.h",
    ],
    visibility = ["//tests:__subpackages__"],
    deps = [
        "//api:compiler",
        "//base",
        "//codegen/backend",
        "//graph",
        "//graph/reference",
        "//runtime",
        "@toolchain//:gtest",
    ],
)

cc_test(
    name = "differential_test",
    size = "large",
    srcs = glob(["*_test.cc"]),
    env_inherit = ["WELDNN_ROUND"],
    shard_count = 2,
    deps = [
        ":network",
        "//ops",
    ],
)
