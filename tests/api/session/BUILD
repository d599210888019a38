cc_test(
    name = "session_test",
    srcs = [
        "c_session_test.cc",
        "open_sizes_test.cc",
        "programs_test.cc",
        "session_test.cc",
        "support.h",
    ],
    data = ["//third_party:onnx.descriptors"],
    env = {"ONNX_DESCRIPTORS": "$(rootpath //third_party:onnx.descriptors)"},
    # The full runtime holds the lite one too, and has to be found first.
    linkopts = ["-lprotobuf"],
    deps = [
        "//:weldnn",
        "//api/driver:model",
        "//api/driver:weld_file",
        "//api/session",
        "//tests/formats/onnx:models",
        "@toolchain//:gtest",
    ],
)

# Apart, since it links no compiler.
cc_test(
    name = "runtime_library_test",
    size = "small",
    srcs = ["runtime_library_test.cc"],
    data = ["//tools:weldnn"],
    env = {"WELDNN": "$(rootpath //tools:weldnn)"},
    deps = [
        "//:runtime",
        "@toolchain//:gtest",
    ],
)
