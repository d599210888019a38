cc_test(
    name = "session_test",
    srcs = glob(["*_test.cc"]),
    data = ["//third_party:onnx.descriptors"],
    env = {"ONNX_DESCRIPTORS": "$(rootpath //third_party:onnx.descriptors)"},
    # The full runtime holds the lite one too, and has to be found first.
    linkopts = ["-lprotobuf"],
    deps = [
        "//:weldnn",
        "//api/session",
        "//tests/formats/onnx:models",
        "@toolchain//:gtest",
    ],
)
