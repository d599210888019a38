cc_library(
    name = "run_in_node",
    testonly = True,
    srcs = ["run_in_node.cc"],
    hdrs = ["run_in_node.h"],
    data = [
        "serve_requests.mjs",
        "//tests/web:support/elements.mjs",
    ],
    visibility = ["//tests/random:__pkg__"],
    deps = [
        "//api/driver:model",
        "//api/driver/wasm",
        "//base",
        "//graph",
        "//tests/targets:child",
        "@toolchain//:gtest",
    ],
)

cc_test(
    name = "conformance_test",
    size = "large",
    srcs = ["conformance_test.cc"],
    env_inherit = ["WELDNN_SHARED"],
    shard_count = 2,
    tags = ["external"],
    deps = [
        ":run_in_node",
        "//tests/conformance:harness",
    ],
)

cc_test(
    name = "differential_test",
    size = "large",
    srcs = ["check.cc"],
    env_inherit = ["WELDNN_ROUND"],
    shard_count = 2,
    deps = [
        ":run_in_node",
        "//base",
        "//graph",
        "//graph/reference",
        "//tests/differential:builder",
        "//tests/differential:suites",
        "@toolchain//:gtest",
    ],
)

# A script's first line finds the toolchain's Node.
[
    sh_test(
        name = name + "_test",
        srcs = [name + ".test.mjs"],
        data = [
            "folders.mjs",
            "//tools:weldnn",
        ],
        env = {"WELDNN": "$(rootpath //tools:weldnn)"},
    )
    for name in [
        "cache",
        "flow",
        "loader",
        "open_sizes",
    ]
]
