MODELS = [
    "decoder.onnx",
    "flow.onnx",
    "int8.onnx",
    "open.onnx",
]

genrule(
    name = "models",
    srcs = ["write_models.py"],
    outs = MODELS,
    cmd = "python3 $< $(RULEDIR)",
)

cc_test(
    name = "load_test",
    size = "medium",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    data = MODELS,
    env_inherit = ["WELDNN_LOAD_SECONDS"],
    deps = [
        "//api/cpp",
        "//api/session",
        "//base",
        "//graph",
        "//graph/reference",
        "//tests/api:promise",
        "//tests/differential:builder",
        "@toolchain//:gtest",
    ],
)
