cc_library(
    name = "onnx",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = ["import.h"],
    ),
    hdrs = ["import.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//base",
        "//formats:file",
        "//formats:weights_files",
        "//graph",
        "//graph/reference",
        "//third_party:onnx_proto",
    ],
)
