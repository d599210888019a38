cc_test(
    name = "onnx_test",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    data = [
        "//third_party:onnx.descriptors",
        "@toolchain//:onnx_schema",
    ],
    env = {
        "ONNX_DESCRIPTORS": "$(rootpath //third_party:onnx.descriptors)",
        "ONNX_SCHEMA": "$(rootpath @toolchain//:onnx_schema)",
    },
    # The full runtime holds the lite one too, and has to be found first.
    linkopts = ["-lprotobuf"],
    deps = [
        "//base",
        "//formats:file",
        "//formats/onnx",
        "//graph/reference",
        "@toolchain//:gtest",
    ],
)
