cc_library(
    name = "harness",
    testonly = True,
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = ["//tests:__subpackages__"],
    deps = [
        "//base",
        "//graph",
        "//graph/reference",
        "//ops",
        "//ops/reference",
        "//tests/graph:prune",
    ],
)

cc_test(
    name = "random_test",
    size = "large",
    srcs = glob(["*_test.cc"]),
    env_inherit = ["WELDNN_SEEDS"],
    shard_count = 2,
    deps = [
        ":harness",
        "//api/driver",
        "//formats:graph_json",
        "//formats:graph_json_writer",
        "//formats:npy",
        "//graph",
        "//graph/reference",
        "//runtime",
        "//runtime:program",
        "//tests/differential:variants",
        "//tests/wasm:run_in_node",
        "@toolchain//:gtest",
    ],
)
