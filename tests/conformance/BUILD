cc_library(
    name = "compare",
    testonly = True,
    srcs = ["compare.cc"],
    hdrs = ["compare.h"],
    visibility = ["//tests:__subpackages__"],
    deps = ["//base"],
)

# The cases are outside the workspace, so Bazel cannot tell when they appear or
# change. Tag each test that reads them "external", which keeps it from being
# cached, and let it inherit WELDNN_SHARED.
cc_library(
    name = "harness",
    testonly = True,
    srcs = ["harness.cc"],
    hdrs = ["harness.h"],
    data = ["harness.h"],  # Its link leads back to the checkout.
    visibility = ["//tests:__subpackages__"],
    deps = [
        ":compare",
        "//base",
        "//formats:graph_json",
        "//graph",
        "@toolchain//:gtest",
    ],
)

cc_test(
    name = "reference_test",
    srcs = [
        "compare_test.cc",
        "reference_test.cc",
    ],
    env_inherit = ["WELDNN_SHARED"],
    tags = ["external"],
    deps = [
        ":compare",
        ":harness",
        "//graph/reference",
        "@toolchain//:gtest",
    ],
)

cc_test(
    name = "compiled_test",
    size = "large",
    srcs = ["compiled_test.cc"],
    env_inherit = ["WELDNN_SHARED"],
    shard_count = 2,
    tags = ["external"],
    deps = [
        ":harness",
        "//base",
        "//tests/api:run_compiled",
    ],
)
