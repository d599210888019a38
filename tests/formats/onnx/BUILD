DATA = [
    "//third_party:onnx.descriptors",
    "@toolchain//:onnx_schema",
]

ENV = {
    "ONNX_DESCRIPTORS": "$(rootpath //third_party:onnx.descriptors)",
    "ONNX_SCHEMA": "$(rootpath @toolchain//:onnx_schema)",
}

# The full runtime holds the lite one too, and has to be found first.
LINKOPTS = ["-lprotobuf"]

cc_library(
    name = "models",
    testonly = True,
    srcs = [
        "models.cc",
        "node_cases.cc",
    ],
    hdrs = [
        "models.h",
        "node_cases.h",
    ],
    visibility = ["//tests:__subpackages__"],
    deps = [
        "//base",
        "//formats/onnx",
        "//graph",
        "//graph/reference",
        "@toolchain//:gtest",
    ],
)

cc_test(
    name = "onnx_test",
    srcs = glob(
        ["*_test.cc"],
        exclude = ["compiled_test.cc"],
    ),
    data = DATA,
    env = ENV,
    linkopts = LINKOPTS,
    deps = [
        ":models",
        "//base",
        "//formats/onnx",
        "//graph",
        "//graph/reference",
        "@toolchain//:gtest",
    ],
)

cc_test(
    name = "compiled_test",
    size = "large",
    srcs = ["compiled_test.cc"],
    data = DATA,
    env = ENV,
    linkopts = LINKOPTS,
    shard_count = 2,
    deps = [
        ":models",
        "//base",
        "//tests/api:run_compiled",
        "@toolchain//:gtest",
    ],
)
