cc_library(
    name = "cpp",
    hdrs = ["weldnn/weldnn.h"],
    includes = ["."],
    visibility = ["//:__subpackages__"],
    deps = [
        "//api:context",
        "//api:normalization",
        "//base",
        "//formats:graph_json",
        "//formats:npy",
        "//formats/onnx",
        "//graph",
    ],
)

cc_library(
    name = "c",
    hdrs = ["weldnn/weldnn_c.h"],
    includes = ["."],
    visibility = ["//:__subpackages__"],
)

cc_library(
    name = "runtime",
    hdrs = ["weldnn/runtime.h"],
    includes = ["."],
    visibility = ["//:__subpackages__"],
    deps = [
        "//api:runtime",
        "//base",
    ],
)

exports_files(
    ["weldnn/weldnn_c.h"],
    visibility = ["//tests/targets:__pkg__"],
)
